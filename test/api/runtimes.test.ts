import { createSandbox, preload, run } from "sandglass";
import { expect, test } from "vitest";
import { assemble } from "../wasi/assemble.ts";

test.each(["c", "cpp", "C++"])("%s without its runtime names the option and the package", async (language) => {
  const failure = { code: "unsupported", hint: expect.stringMatching(/@yowasp\/clang.*runtimes: \[clang\(\)\]/) };
  await expect(run({ language, code: "" })).rejects.toMatchObject(failure);
  await expect(preload([language])).rejects.toMatchObject({ code: "unsupported" });
});

test.each([["clang"], [[{ name: "clang" }]], [[() => {}]], [[null]]])("runtimes: %j is refused", async (runtimes) => {
  await expect(createSandbox({ runtimes })).rejects.toMatchObject({ code: "invalid_argument" });
  await expect(run("true", { runtimes })).rejects.toMatchObject({ code: "invalid_argument" });
});

test.each([
  ["WASIX", '(import "wasix_32v1" "proc_id" (func (param i32) (result i32))) (memory 1)'],
  ["threads", '(import "env" "memory" (memory 1 1 shared))'],
])("a module that uses %s names the runtime that it needs", async (feature, fields) => {
  const files = { "a.wasm": assemble(`(module ${fields} (func (export "_start")))`) };
  const { exitCode, stderr } = await run(["./a.wasm"], { files, runtimes: [] });
  expect(exitCode).toBe(126);
  expect(stderr).toMatch(new RegExp(`uses ${feature}.*runtimes: \\[wasix\\(\\)\\]`));
});
