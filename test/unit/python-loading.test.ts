import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readLock } from "../../src/integrations/python-packages/lock.ts";
import { Op, readInstruction, skipPlainInstructions } from "../../src/limits/wasm/instructions.ts";
import { ModuleError, Reader } from "../../src/limits/wasm/reader.ts";
import { unpack } from "../../src/runtimes/python/library/view.ts";
import { readZip } from "../../src/runtimes/python/library/zip.ts";
import { compileSideModule } from "../../src/runtimes/python/native/side-module.ts";
import { counterModule, sideModule, zipOf } from "../support/side-modules.ts";

const SEEDED = { seed: 1, numRuns: 500 };

/** The bytes with a few of them changed. */
const damaged = (bytes) =>
  fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { minLength: 1, maxLength: 3 }).map((changes) => {
    const copy = bytes.slice();
    for (const [at, value] of changes) copy[at] = value;
    return copy;
  });

function compiled(bytes) {
  const steps = compileSideModule({}, bytes);
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}

test("a damaged side module gives a ModuleError, or a module that was valid", () => {
  const property = fc.property(damaged(counterModule("a")), (bytes) => {
    try {
      compiled(bytes);
    } catch (error) {
      return error instanceof ModuleError;
    }
    return WebAssembly.validate(bytes);
  });
  fc.assert(property, SEEDED);
});

test("a side module cannot name what the meter adds to it", () => {
  for (const body of [
    "(global.set 2 (i32.const 0))",
    "(table.set 1 (i32.const 0) (ref.null func))",
    "(throw 0 (i32.const 0))",
  ]) {
    expect(() => compiled(sideModule(`(func ${body})`))).toThrow("the module is not valid");
  }
});

test("plain instructions are passed over as they are read one by one", () => {
  const property = fc.property(fc.uint8Array({ min: 0x20, max: 0x90, maxLength: 40 }), (bytes) => {
    const [quick, slow] = [new Reader(bytes), new Reader(bytes)];
    const ops = Array.from({ length: skipPlainInstructions(quick) }, () => readInstruction(slow));
    const hasSites = [Op.globalGet, Op.globalSet, Op.tableGet, Op.tableSet, Op.memoryGrow];
    return quick.position === slow.position && !ops.some((op) => hasSites.includes(op));
  });
  fc.assert(property, SEEDED);
});

test("a zip archive is read whole, and a damaged one never leads past its end", async () => {
  const zip = await zipOf({ "a/é.py": "x = 1\n".repeat(50), empty: "" });
  const texts = readZip(zip).map((file) => [file.path, new TextDecoder().decode(unpack(file)).length]);
  expect(texts).toEqual([
    ["a/é.py", 300],
    ["empty", 0],
  ]);
  const property = fc.property(damaged(zip), (bytes) => {
    try {
      return readZip(bytes).every(({ packed }) => packed.byteOffset + packed.length <= bytes.length);
    } catch (error) {
      return error instanceof Error;
    }
  });
  fc.assert(property, SEEDED);
});

test("Pyodide's own lock file is read, and is that of the folder that packages come from", () => {
  const { packages } = readLock(readFileSync("node_modules/pyodide/pyodide-lock.json", "utf8"), "2026_0");
  expect(packages.get("scikit-learn")).toMatchObject({
    imports: ["sklearn"],
    depends: expect.arrayContaining(["scipy"]),
  });
  const { version } = JSON.parse(readFileSync("node_modules/pyodide/package.json", "utf8"));
  expect(readFileSync("src/integrations/python-packages/source.ts", "utf8")).toContain(
    `PYODIDE_VERSION = "${version}"`,
  );
});

test.each([
  ["<!doctype html>", "it is not JSON"],
  ["null", "it lists no packages"],
  ['{"info": {"abi_version": "2024_0"}, "packages": {}}', "it is for Pyodide's ABI 2024_0"],
  ['{"packages": {"a": {"version": "1", "file_name": "a.whl"}}}', "its entry for a has no valid sha256"],
])("the lock file %s is refused", (text, message) => {
  expect(() => readLock(text, "2026_0")).toThrow(message);
});
