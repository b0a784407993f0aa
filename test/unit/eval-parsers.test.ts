import fc from "fast-check";
import { readCases, toJUnit } from "sandglass/eval";
import { expect, test } from "vitest";
import { screenFilter } from "../../src/cli/print.ts";
import { codeInReply } from "../../src/eval/formats/replies.ts";
import { parseAmount, parseDuration } from "../../src/integrations/quantities.ts";
import cellSource from "../../src/runtimes/javascript/cell-source.ts";

const SEEDED = { seed: 9, numRuns: 200 };
const text = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit: fc.constantFrom(...'{}[]"\\,\n\r<&\x1b\x9b') }));
const cases = fc
  .array(fc.record({ code: text, expect: fc.record({ stdout: text }) }), { minLength: 1, maxLength: 5 })
  .map((list) => list.map((entry, at) => ({ id: `c${at}`, language: "python", ...entry })));
const layouts = fc.constantFrom(
  (list) => list.map((entry) => JSON.stringify(entry)).join("\n"),
  (list) => `\n${list.map((entry) => JSON.stringify(entry)).join(" \n\n")}\n`,
  (list) => JSON.stringify(list),
  (list) => JSON.stringify(list, null, 2),
);
const encodings = fc.constantFrom(
  (plain) => Buffer.from(plain),
  (plain) => Buffer.from(plain.replace(/^\ufeff?/, "\ufeff"), "utf16le"),
  (plain) => Buffer.from(plain.replace(/^\ufeff?/, "\ufeff"), "utf16le").swap16(),
);

test("cases read the same however they were saved", () =>
  fc.assert(
    fc.asyncProperty(
      cases,
      layouts,
      encodings,
      fc.constantFrom("", "\ufeff"),
      fc.constantFrom("\n", "\r\n", "\r"),
      async (list, layout, encode, mark, end) => {
        expect(await readCases(encode(mark + layout(list).replaceAll("\n", end)))).toEqual(list);
      },
    ),
    SEEDED,
  ));

test("a line that is cut anywhere is named", () =>
  fc.assert(
    fc.asyncProperty(cases, fc.nat(), fc.nat(), async (list, which, where) => {
      const lines = list.map((entry) => JSON.stringify(entry));
      const at = which % lines.length;
      lines[at] = lines[at].slice(0, 1 + (where % (lines[at].length - 1)));
      await expect(readCases(lines.join("\n"))).rejects.toThrow(new RegExp(`^Line ${at + 1}:`));
    }),
    SEEDED,
  ));

test("the function in a reply is found, whatever is said around it", () => {
  const lines = (...choices) => fc.array(fc.constantFrom(...choices), { maxLength: 4 }).map((all) => all.join(""));
  const prose = lines("Sure!\n", "\n", "Use `f` so:\n", "```text\nf(1)\n```\n", "```python\nprint(f(1))\n```\n");
  const body = lines("    x = 1\n", "\n", '    """\n    ```\n    f(1)\n    ```\n    """\n', "    # ~~~\n");
  const fence = fc.constantFrom("```", "````", "~~~");
  const label = fc.constantFrom("python", "py", "Python");
  fc.assert(
    fc.property(prose, body, fence, label, prose, (before, inside, mark, name, after) => {
      const code = `def f(x):\n${inside}    return x\n`;
      const problem = { language: "python", name: "f" };
      expect(codeInReply(`${before}${mark}${name}\n${code}${mark}\n${after}`, problem)).toBe(code);
      expect(codeInReply(code, problem)).toBeUndefined();
    }),
    SEEDED,
  );
});

test("no text adds markup or control characters to JUnit XML", () => {
  const xmlOf = (any) =>
    toJUnit(
      [{ id: any, task: any, verdict: "error", reason: any, diff: any, stdout: any, stderr: any, durationMs: 1 }],
      any,
    );
  const markup = (xml) => xml.replace(/&#\d+;/g, "").replace(/[^<>"&]/g, "");
  fc.assert(
    fc.property(text, (any) => {
      expect(markup(xmlOf(any))).toBe(markup(xmlOf("")));
      expect(xmlOf(`${any}\ud800\uffff`)).not.toMatch(/[^\P{Cc}\t\n]|\p{Cs}|\uffff/u);
    }),
    SEEDED,
  );
});

test("a terminal gets colours and no other sequence, however the output is split", () => {
  const pieces = fc.array(fc.constantFrom("\x1b", "[", "]", "3", "1", ";", "m", "n", "\x9b", "\x07", "a"), {
    maxLength: 30,
  });
  fc.assert(
    fc.property(pieces, (list) => {
      const shown = list.map(screenFilter(false)).join("");
      expect(shown).toBe(screenFilter(false)(list.join("")));
      expect(shown.replaceAll("\x1b", "<").replace(/<\[[\d;]*m/g, "")).not.toMatch(/[<\x9b]/);
    }),
    SEEDED,
  );
  expect(screenFilter(false)("\x1b[31mred")).toBe("\x1b[31mred");
});

test("quantities scale by their units, and anything else is refused", () => {
  fc.assert(
    fc.property(fc.nat(9999), (count) => {
      const amounts = ["", "k", "Mi", "MiB", "GB"].map((unit) => parseAmount(`${count}${unit}`));
      expect(amounts).toEqual([1, 1e3, 2 ** 20, 2 ** 20, 1e9].map((factor) => count * factor));
      expect(["ms", "s", "m"].map((unit) => parseDuration(`${count}${unit}`))).toEqual([
        count,
        count * 1e3,
        count * 6e4,
      ]);
    }),
    SEEDED,
  );
  for (const bad of ["", "-1s", "1x", "s", "1constructor", "1e99s"])
    expect([parseAmount(bad), parseDuration(bad)]).toEqual([undefined, undefined]);
  expect([parseDuration("5"), parseDuration("1.5s"), parseAmount("5e9")]).toEqual([undefined, 1500, 5e9]);
});

test("a rewritten cell is a script with the same lines", () => {
  const statements = fc.shuffledSubarray([
    "import a, {\n b as c } from 'x'",
    "import * as d from 'x'",
    "import 'x'",
    "export const { e, f: [g = 1, ...h] } = o",
    "export default\n{ i: 1 }",
    "export function j() {}",
    "export class K\n{}",
    "export * from 'x'",
    "let l, m = 1",
    "async function n() {}",
    "await o",
  ]);
  const AsyncFunction = (async () => {}).constructor;
  fc.assert(
    fc.property(statements, (list) => {
      const { code } = cellSource(list.join("\n"));
      expect(() => new AsyncFunction(code)).not.toThrow();
      expect(code.split("\n").length).toBe(list.join("\n").split("\n").length);
    }),
    SEEDED,
  );
});
