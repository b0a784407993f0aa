import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PatchedCode } from "../../scripts/build/engine-patches.ts";
import { parseWat, printWat } from "../../scripts/build/engine-wat.ts";
import { Context } from "../../src/runtimes/javascript/engine/layout.ts";

test("WebAssembly text survives printing and parsing, whatever comments it has", () => {
  const { wat } = fc.letrec((tie) => ({
    wat: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom("$0", "i32.add", "offset=4", '"a (b) ;; \\" c"'),
      fc.array(tie("wat")),
    ),
  }));
  fc.assert(
    fc.property(fc.array(wat), (forms) => {
      expect(parseWat(forms.map(printWat).join(' ;; a ( "comment\n'))).toEqual(forms);
    }),
    { seed: 1, numRuns: 200 },
  );
});

describe("a patch", () => {
  function patched(text) {
    const code = new PatchedCode(new Map([["$f", "(func $f (param $0 i32) (call $g (nop) (nop)) (call $h))"]]));
    code.apply("fault.wat", text);
    return code.functions().join(" ");
  }

  test.each([
    ["(@edit $f (@find (nop)) (@times 2) (@with))", "(func $f (param $0 i32) (call $g) (call $h))"],
    [
      "(@edit $f (@find (call _ _ ...)) (@with (a) (@found)))",
      "(func $f (param $0 i32) (a) (call $g (nop) (nop)) (call $h))",
    ],
    ["(@prepend $f (a))", "(func $f (param $0 i32) (a) (call $g (nop) (nop)) (call $h))"],
    [
      "(func $f (load offset=8+Context.runtime))",
      `(func $stock.f (param $0 i32) (call $g (nop) (nop)) (call $h)) (func $f (load offset=${8 + Context.runtime}))`,
    ],
  ])("%s", (text, expected) => {
    expect(patched(text)).toBe(expected);
  });

  test.each([
    ["(@edit $f (@find (nop)) (@with))", "fault.wat: $f has 2 matches for (nop), not 1."],
    ["(@expect $f (@find (drop)))", "fault.wat: $f has 0 matches for (drop), not 1."],
    ["(@prepend $g (nop))", "fault.wat: $g is not in StockFunction."],
    ["(func $a (i32.const Context.absent))", "fault.wat: layout.ts has no number Context.absent."],
    ["(func $a) (func $a)", "fault.wat: $a is defined twice."],
    ["(func $a", "fault.wat: A bracket is never closed."],
  ])("%s fails the build", (text, message) => {
    expect(() => patched(text)).toThrow(message);
  });
});
