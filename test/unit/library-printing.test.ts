import "../support/library-on-host.ts";
import realAssert from "node:assert";
import realUtil from "node:util";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as diff from "../../src/runtimes/javascript/guest/assert/diff.ts";
import { callAround } from "../../src/runtimes/javascript/guest/assert/source.ts";
import assert from "../../src/runtimes/javascript/guest/modules/assert.ts";
import util from "../../src/runtimes/javascript/guest/modules/util.ts";
import { agree, isOracle, lazyFiles, textOf } from "../support/library-on-host.ts";

lazyFiles["assert/diff"] = diff;

const anything = fc.anything({
  maxDepth: 4,
  maxKeys: 9,
  withBigInt: true,
  withBoxedValues: true,
  withDate: true,
  withMap: true,
  withSet: true,
  withNullPrototype: true,
  withSparseArray: true,
  withTypedArray: true,
  stringUnit: fc.constantFrom(..."abc '\"`\n\\é漢😀\0\x7f"),
});
const longList = fc.array(fc.oneof(fc.nat(2000), textOf([..."ab漢"], 9)), { maxLength: 130, size: "max" });
const longNumbers = fc.array(fc.nat(2000), { maxLength: 130, size: "max" });
const longText = textOf(["word word word ", "\n", "'"], 14);

/** Few possible values, so that two of them are often equal or nearly so. */
const { similar } = fc.letrec((tie) => ({
  similar: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(0, -0, 1, "1", null, undefined, Number.NaN, "a long text", "a long test"),
    fc.array(tie("similar"), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom("a", "b"), tie("similar")),
    fc.array(tie("similar"), { maxLength: 2 }).map((items) => new Set(items)),
    fc.array(fc.tuple(tie("similar"), tie("similar")), { maxLength: 2 }).map((pairs) => new Map(pairs)),
  ),
}));

describe.runIf(isOracle)("util agrees with Node", () => {
  test("on inspect", () => {
    agree(util, realUtil, [fc.oneof(anything, longList, longNumbers, longText)], ({ inspect }, value) =>
      inspect(value),
    );
  });

  test("on inspect's options", () => {
    const options = fc.record(
      {
        depth: fc.constantFrom(-1, 0, 1, null),
        compact: fc.constantFrom(true, false, 1, 5),
        breakLength: fc.constantFrom(20, 120, Infinity),
        colors: fc.boolean(),
        sorted: fc.boolean(),
        maxArrayLength: fc.constantFrom(0, 2, 8, null),
        maxStringLength: fc.constantFrom(0, 3, null),
      },
      { requiredKeys: [] },
    );
    agree(util, realUtil, [fc.oneof(anything, longList), options], ({ inspect }, ...args) => inspect(...args));
  });

  test("on format strings", () => {
    const template = textOf(["%s", "%d", "%i", "%f", "%j", "%O", "%c", "%%", "%", "x"], 5);
    agree(util, realUtil, [template, fc.array(similar, { maxLength: 4 })], ({ format }, text, rest) =>
      format(text, ...rest),
    );
  });

  test("on terminal codes", () => {
    const text = textOf(["\x1b[31m", "\x1b[1;32m", "\x1b[2K", "\x1b[?25l", "\x1b]8;;http://a.b\x07", " x", "["]);
    agree(util, realUtil, [text], ({ stripVTControlCharacters }, value) => stripVTControlCharacters(value));
  });
});

describe.runIf(isOracle)("assert agrees with Node", () => {
  const name = fc.constantFrom(...Object.keys(realAssert).filter((key) => /equal$/i.test(key)));

  test("on verdicts and messages", () => {
    agree(assert, realAssert, [name, similar, similar], (module, key, ...pair) => module[key](...pair), 1500);
    agree(assert, realAssert, [name, similar], (module, key, value) => module[key](value, structuredClone(value)));
  });

  test("on long differences", () => {
    const list = fc.array(fc.constantFrom(1, 1, 1, 1, 1, 1, 2), { maxLength: 80, size: "max" });
    agree(assert, realAssert, [list, list], ({ deepStrictEqual }, ...pair) => deepStrictEqual(...pair));
  });
});

test("the text of a call ends at its own parenthesis", () => {
  const argument = textOf(['")"', "'('", "`)`", "f(1)", "g(/\\)[(]/)", "/* ) */", " a / b "]);
  const property = fc.property(argument, fc.nat(9), (inside, offset) => {
    expect(callAround(`x(); assert.ok(${inside}); y()`, 5 + offset)).toBe(`assert.ok(${inside})`);
  });
  fc.assert(property, { seed: 20 });
});
