import { createSandbox, run } from "sandglass";
import { describe, expect, test } from "vitest";
import { isBrowser, keyboard, printed, sleep } from "../support/guests.ts";
import { assemble } from "../wasi/assemble.ts";
import { CAT, data, HELLO, print, program, runModule, sys } from "../wasi/programs.ts";
import { ESBUILD_ARGUMENTS, PROJECT, PROJECT_OUTPUT } from "../wasi/project.ts";

describe("finding a program", () => {
  const files = { "tool.wasm": HELLO, "/usr/local/bin/hi": HELLO, "bin/mine": HELLO, "notes.txt": "text" };

  test.each([
    [["./tool.wasm"], {}],
    [["/workspace/tool.wasm"], { cwd: "/tmp" }],
    [["hi"], {}],
    [["mine"], { env: { PATH: "/nowhere:bin" } }],
    [["env", "-i", "hi"], {}],
  ])("%j runs", async (argv, options) => {
    expect(await run(argv, { files, ...options })).toMatchObject({ ok: true, output: "hello\n" });
  });

  test.each([
    ["tool.wasm", 127, "command not found"],
    ["./missing", 127, "no such file or directory"],
    ["./notes.txt", 126, "cannot run: permission denied"],
    ["./bin", 126, "cannot run: permission denied"],
  ])("%s fails", async (command, exitCode, message) => {
    expect(await run([command], { files })).toMatchObject({ exitCode, stderr: `${command}: ${message}\n` });
  });

  test("a file cannot stand in for a built-in program", async () => {
    expect((await run(["node", "-p", "1"], { files: { "/usr/local/bin/node": HELLO } })).stdout).toBe("1\n");
  });

  test("a file that changes, or another of its size, is never taken for the one before", async () => {
    const saying = (text) => program(print(1000, 3), { fields: data(0, "x".repeat(1000) + text) });
    const box = await createSandbox();
    for (const text of ["one", "two", "one"]) {
      await box.files.write("p", saying(text));
      expect((await box.run(["./p"])).stdout).toBe(text);
    }
  });
});

describe("env", () => {
  const show = ["node", "-p", "JSON.stringify(process.env)"];

  test.each([
    [["-i", "A=1", "B=x=y"], "A=1\nB=x=y\n"],
    [["-", "A=1", "env", "-u", "A", "__proto__=2"], "__proto__=2\n"],
    [["-i0", "--", "A=1"], "A=1\0"],
    [["-i", "A=1", "B=2", "C=3", "/usr/bin/env", "--unset=A", "-uB", ...show], '{"C":"3"}\n'],
  ])("%j", async (args, stdout) => {
    expect(await run(["env", ...args])).toMatchObject({ ok: true, stdout });
  });

  test.each([
    [["-x"], 125, "env: invalid option -- 'x'\n"],
    [["--nope"], 125, "env: unrecognized option '--nope'\n"],
    [["-u"], 125, "env: option requires an argument -- 'u'\n"],
    [["A=1", "nope"], 127, "env: ‘nope’: No such file or directory\n"],
  ])("%j fails", async (args, exitCode, stderr) => {
    expect(await run(["env", ...args])).toMatchObject({ exitCode, stderr: expect.stringContaining(stderr) });
  });

  test("prints what the run was given", async () => {
    expect((await run(["env"], { env: { A: "1" } })).stdout).toContain("\nA=1\n");
  });
});

describe("a module that cannot run", () => {
  const start = '(func (export "_start"))';

  test.each([
    ["cut short", HELLO.slice(0, 60), "the module ends too soon"],
    ["invalid", assemble('(module (func (export "_start") (i32.const 1)))'), "the module is not valid"],
    ["threaded", assemble(`(module (memory 1 1 shared) ${start})`), "threads"],
    ["a library", assemble("(module (func))"), "no _start function"],
    [
      "missing imports",
      assemble(`(module (import "env" "a" (func)) (import "wasi_snapshot_preview1" "refuel" (func)) ${start})`),
      "env.a, wasi_snapshot_preview1.refuel",
    ],
    ["mistyped", assemble(`(module (import "wasi_snapshot_preview1" "fd_close" (func)) ${start})`), "fd_close"],
    ["data outside its memory", program("", { fields: data(65536, "x") }), "segment"],
  ])("%s", async (_name, bytes, reason) => {
    const result = await runModule(bytes);
    expect(result).toMatchObject({ exitCode: 126, stoppedBy: null, stderr: expect.stringContaining(reason) });
    expect(result.stderr).toMatch(/^\/usr\/local\/bin\/p: cannot run: /);
  });
});

describe("ending", () => {
  const fields = `${data(0, "said")} (table 2 funcref) (tag $oops)`;

  test.each([
    ["unreachable code was reached", "unreachable"],
    ["a memory or table access out of bounds", "(drop (i32.load (i32.const 65535)))"],
    ["integer division by zero", "(drop (i32.rem_u (i32.const 1) (local.get $i)))"],
    ["a result does not fit its integer type", "(drop (i32.trunc_f32_s (f32.const nan)))"],
    ["an indirect call to a null or mistyped function", "(call_indirect (i32.const 1))"],
    ["a memory or table access out of bounds", "(call_indirect (i32.const 2))"],
    ["an exception was not caught", "(throw $oops)"],
  ])("a trap is a result: %s", async (trap, body) => {
    expect(await runModule(program(print(0, 4) + body, { fields }))).toMatchObject({
      exitCode: 134,
      stoppedBy: null,
      output: `said/usr/local/bin/p: trapped: ${trap}\n`,
    });
  });

  test("proc_exit cannot be caught", async () => {
    const body = `(try (do (call $proc_exit (i32.const 259))) (catch_all ${print(0, 4)})) ${print(0, 4)}`;
    expect(await runModule(program(body, { fields }))).toMatchObject({ exitCode: 3, output: "" });
  });

  test("a start function runs first, and may make system calls", async () => {
    const bytes = program(print(2, 2), { fields: `${fields} (func $first ${print(0, 2)}) (start $first)` });
    expect((await runModule(bytes)).stdout).toBe("said");
  });

  test("a module with no memory gets an errno", async () => {
    const bytes = assemble(`(module
      (import "wasi_snapshot_preview1" "random_get" (func $random_get (param i32 i32) (result i32)))
      (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
      (func (export "_start") (call $exit ${sys("random_get", 0, 1)})))`);
    expect((await runModule(bytes)).exitCode).toBe(21);
  });
});

// Node 20 has only the older form of exceptions.
describe.runIf(isBrowser)("exceptions by reference", () => {
  const fields = `(tag $oops (param i32))
    (func $relay (param i32) (block $caught (result exnref) (try_table (catch_all_ref $caught) (throw $oops (local.get 0))) (return)) (throw_ref))`;
  const caught = (value) =>
    `(block $got (result i32) (try_table (catch $oops $got) (call $relay ${value})) (i32.const -1))`;

  test("give what they give unmetered", async () => {
    const body = `(loop $more (br_if $more (i32.lt_u (local.tee $i ${caught("(i32.add (local.get $i) (i32.const 7))")}) (i32.const 200))))
      (call $proc_exit (local.get $i))`;
    const bytes = program(body, { fields });
    let plain: unknown;
    const imports = new Proxy({}, { get: () => (code) => (plain = code) });
    new WebAssembly.Instance(new WebAssembly.Module(bytes), { wasi_snapshot_preview1: imports }).exports._start();
    expect([plain, (await runModule(bytes)).exitCode]).toEqual([203, 203]);
  });

  test("catch neither an exit nor a stop, and burn fuel when they jump to a loop", async () => {
    const retrying = (body) => program(`(loop $again (try_table (catch_all $again) ${body}))`, { fields });
    expect((await runModule(retrying("(call $proc_exit (i32.const 5))"))).exitCode).toBe(5);
    expect((await runModule(retrying("(call $relay (i32.const 0))"), { fuel: 1e6 })).stoppedBy).toBe("fuel");
  });
});

describe("standard input", () => {
  test("given whole is read to its end", async () => {
    const stdin = "línea\n".repeat(5000);
    expect(await runModule(CAT, { stdin })).toMatchObject({ ok: true, stdout: stdin });
  });

  test("is live, and waiting for it is off the clock", async () => {
    const { stdin, type, end } = keyboard();
    const running = runModule(CAT, { stdin, timeoutMs: 300 });
    type("one ");
    await printed(running, "one ");
    await sleep(400);
    type("two");
    end();
    expect(await running).toMatchObject({ ok: true, stdout: "one two" });
  });

  test("wakes poll_oneoff, and a stop ends the wait", async () => {
    const wait = `(i32.store8 (i32.const 108) (i32.const 1)) (drop ${sys("poll_oneoff", 100, 200, 1, 300)})`;
    const bytes = program(`${print(0, 1)} ${wait} ${print(1, 1)}`, { fields: data(0, "ab") });
    const { stdin, type } = keyboard();
    const [woken, stopped] = [stdin, keyboard().stdin].map((input) => () => runModule(bytes, { stdin: input }));
    const first = woken();
    await printed(first, "a");
    type("x");
    expect(await first).toMatchObject({ ok: true, stdout: "ab" });
    const second = stopped();
    await printed(second, "a");
    expect(await second.stop()).toMatchObject({ stoppedBy: "abort", stdout: "a" });
  });
});

test("esbuild bundles a project, the same way each time", async () => {
  const path = "node_modules/@esbuild/wasi-preview1/esbuild.wasm";
  const fileSystem = "node:fs/promises";
  const esbuild = isBrowser
    ? await (await fetch(`/${path}`)).arrayBuffer()
    : await (await import(/* @vite-ignore */ fileSystem)).readFile(path);
  const box = await createSandbox({ files: { ...PROJECT, "/usr/local/bin/esbuild": new Uint8Array(esbuild) } });
  const copy = await box.fork();
  const argv = ["esbuild", ...ESBUILD_ARGUMENTS, "--outfile=out/main.js"];
  const first = await box.run(argv, { deterministic: true });
  expect([first.exitCode, Object.keys(first.artifacts)]).toEqual([0, ["out/main.js"]]);
  expect((await box.run(["node", "out/main.js"])).stdout).toBe(PROJECT_OUTPUT);
  expect(await copy.run(argv, { deterministic: true })).toMatchObject({
    output: first.output,
    fuelUsed: first.fuelUsed,
  });
});
