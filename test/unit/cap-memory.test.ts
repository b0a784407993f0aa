import fc from "fast-check";
import { expect, test } from "vitest";
import { capMemory, OverLimit } from "../../src/limits/cap-memory.ts";
import { ModuleError } from "../../src/limits/wasm/reader.ts";
import { assemble } from "../wasi/assemble.ts";

const seeded = { seed: 8, numRuns: 200 };
const pages = fc.integer({ min: 0, max: 200 });
const OTHERS = '(import "a" "f" (func)) (import "a" "g" (global i32)) (table (export "table") 1 funcref)';
const instanceOf = (bytes, memory) =>
  new WebAssembly.Instance(new WebAssembly.Module(bytes), { a: { f() {}, g: 1, memory } });

test("a memory grows to the lower of its own maximum and the cap, and no further", () => {
  const property = fc.property(pages, fc.option(pages), pages, fc.boolean(), (minimum, more, cap, isShared) => {
    const limits = more === null ? `${minimum}` : `${minimum} ${minimum + more} ${isShared ? "shared" : ""}`;
    const capped = () =>
      capMemory(assemble(`(module ${OTHERS} (memory (export "memory") ${limits}))`), cap * 65_536 + 9);
    if (minimum > cap) return void expect(capped).toThrow(OverLimit);
    const { memory, table } = instanceOf(capped().bytes).exports;
    memory.grow(Math.min(cap - minimum, more ?? cap));
    expect(() => memory.grow(1)).toThrow(RangeError);
    expect(() => table.grow(1_000_000)).toThrow(RangeError);
  });
  fc.assert(property, seeded);
});

test("an imported memory must be within the cap", () => {
  const { bytes } = capMemory(assemble(`(module (import "a" "memory" (memory 1 99 shared)) ${OTHERS})`), 4 * 65_536);
  const memoryOf = (maximum) => new WebAssembly.Memory({ initial: 1, maximum, shared: true });
  instanceOf(bytes, memoryOf(4));
  expect(() => instanceOf(bytes, memoryOf(5))).toThrow(WebAssembly.LinkError);
});

test("what a cap cannot hold is refused, and damage gives only a ModuleError", () => {
  for (const fields of ["(memory 1) (memory 1)", "(memory i64 1)", "(table 1 funcref) ".repeat(5)])
    expect(() => capMemory(assemble(`(module ${fields})`), 1e6)).toThrow(ModuleError);
  const sound = assemble(`(module ${OTHERS} (memory 1))`);
  const property = fc.property(fc.nat(sound.length - 1), fc.nat(255), (at, byte) => {
    try {
      capMemory(sound.with(at, byte), 1e6);
    } catch (error) {
      expect(error).toBeInstanceOf(ModuleError);
    }
  });
  fc.assert(property, seeded);
});
