// Seeded random programs for the second tier. Each function is called with values of one kind until it is compiled, and
// then with other kinds, so that guards fail at every place. A program prints all that it computes, traces included.

import fc from "fast-check";

type Text = fc.Arbitrary<string>;

const oneOf = (choices: string): Text => fc.constantFrom(...choices.split(" | "));
const template = (strings: TemplateStringsArray, ...pieces: Text[]): Text =>
  fc.tuple(...pieces).map((values) => String.raw(strings, ...values));

const variable = oneOf("a | b | c | x | y | z | v | kept | outer");
const member = oneOf("o.p | o.q | o.fresh | o.watched | heir.p | heir.inherited | this.p | box.value | list.length");
const container = oneOf("list | list | bytes | words | unsigned | floats | singles | clamped | holes | text | o | c");
const literal = oneOf(
  "0 | 1 | 2 | 3 | (-1) | 7 | 31 | 32 | 255 | 0.5 | (-0) | 1e21 | 2147483647 | (-2147483648) | 4294967295 | 1103515245 | NaN | Infinity | '' | 'a' | '5' | null | undefined | true",
);
const arithmetic = fc.constantFrom(..."+ + + - - * * / % % & | ^ << >> >>> **".split(" "));
const comparison = fc.constantFrom(..."< <= > >= == != === !== && || ??".split(" "));

const { statements } = fc.letrec<Record<"expression" | "target" | "statement" | "statements", string>>((tie) => {
  const e = tie("expression");
  const body = tie("statements");
  const target = tie("target");
  return {
    target: fc.oneof(
      { weight: 5, arbitrary: variable },
      {
        weight: 1,
        arbitrary: oneOf("o.p | o.q | o.fresh | o.watched | heir.p | heir.inherited | frozen.p | box.value"),
      },
      { weight: 2, arbitrary: template`${container}[${oneOf("0 | 1 | 3 | 9 | -1 | a & 3 | x & 7 | 'p' | 1.5")}]` },
    ),
    expression: fc.oneof(
      { maxDepth: 3, depthIdentifier: "expression" },
      fc.oneof(variable, variable, variable, literal, member),
      { weight: 5, arbitrary: template`(${e} ${arithmetic} ${e})` },
      { weight: 2, arbitrary: template`(${e} ${comparison} ${e})` },
      template`(${oneOf("- | + | ~ | ! | typeof")} ${e})`,
      template`(${e} ? ${e} : ${e})`,
      template`(${target} ${oneOf("= | += | -= | *= | ^= | %= | >>>= | ??=")} ${e})`,
      fc.oneof(template`(${target}${oneOf("++ | --")})`, template`(${oneOf("++ | --")}${target})`),
      template`${container}[${e}]`,
      template`Math.${oneOf("floor | ceil | trunc | abs | sqrt | clz32 | round")}(${e})`,
      template`Math.${oneOf("min | max | imul")}(${e}, ${e})`,
      fc.oneof(
        template`${oneOf("text.charCodeAt | twice | touch | box.add | new Box | (() => kept++) | thrower | c?.valueOf")}(${e})`,
        template`(${e})?.${oneOf("length | p | inherited | value")}`,
        oneOf(
          "list.pop() | (list.length < 9 && list.push(x)) | text.length | bytes.length | (c instanceof Box) | arguments.length",
        ),
        fc.oneof(template`[${e}, ${e}]`, template`({ p: ${e}, q: ${e} })`),
      ),
    ),
    statement: fc.oneof(
      { maxDepth: 3, depthIdentifier: "statement" },
      {
        weight: 4,
        arbitrary: fc.oneof(template`${target} = ${e};`, template`${target} += ${e};`, template`note(${e});`),
      },
      template`if (${e}) { ${body} } else { ${body} }`,
      template`for (let i = 0; i < 4; i++) { x = ${oneOf("x + i | i | x")}; ${body} if (${e}) ${oneOf("break | continue")}; ${body} }`,
      template`for (const item of ${oneOf("[a, b, 3] | list.slice(0, 3) | 'ab' | steps()")}) { y = item; ${body} }`,
      template`{ let n = 3; do { const held = ${e}; ${body} note(${oneOf("held | (() => held)()")}); } while (--n); }`,
      template`try { ${body} } catch (error) { note(error); ${body} }`,
      fc.oneof(
        template`try { ${body} } finally { ${body} }`,
        template`switch (${e}) { case 0: ${body} case 1: ${body} break; default: ${body} case 'a': z++; }`,
        template`if (${e}) return ${e};`,
        template`[${target}, ${target}] = [${e}, ${e}];`,
        template`{ const [first, second] = ${oneOf("list | c | holes | [a] | bytes | steps()")}; note(first); z = second; }`,
        template`{ if (${e}) note(late); let late = ${e}; z = late; }`,
        template`for (const key in o) { note(key); }`,
      ),
    ),
    statements: fc.array(tie("statement"), { minLength: 1, maxLength: 3 }).map((all) => all.join("\n")),
  };
});

const PRELUDE = `
let notes, outer, o, heir, list, bytes, words, unsigned, floats, singles, clamped, holes, text, box;
const frozen = Object.freeze({ p: 1 });
const show = (value, depth = 0) =>
  value instanceof Error ? value.stack.split("\\n").slice(0, 3).join() :
  typeof value === "object" && value ? (depth > 1 ? "…" : "{" + Object.entries(value).slice(0, 12).map(([key, each]) => key + ":" + show(each, depth + 1)) + "}") :
  Object.is(value, -0) ? "-0" : (typeof value)[0] + String(value).slice(0, 40);
const note = (value) => void (notes.length < 40 && notes.push(show(value)));
const twice = (value) => value + value;
const touch = (value) => { o.p = [value]; list[0] = { p: value }; outer = "" + notes.length; return 1; };
const thrower = (value) => { if (value > 2) throw new RangeError("too large"); return value; };
function* steps() { try { yield 1; yield 2.5; yield "three"; } finally { note("closed"); } }
class Box {
  #value;
  constructor(value) { this.#value = value; this.p = 1; }
  get value() { return this.#value; }
  set value(value) { this.#value = value; }
  add(amount) { return this.#value += amount; }
}
function reset(round) {
  notes = []; outer = round; box = new Box(round);
  o = round % 5 === 4 ? { q: 0.5, other: 1, p: "p" } : { p: round, q: 2 };
  Object.defineProperty(o, "watched", { get() { note("get"); return 4; }, set(value) { note(value); } });
  heir = Object.create({ p: 3, inherited: 8 });
  list = [1, 2, 3, 4]; holes = [1, , 3]; text = round > 8 ? "é😀x" : "abcd";
  bytes = Int8Array.of(1, -2, 3, 4); words = Int32Array.of(5, -6, 7, 8); unsigned = Uint32Array.of(1, 2, 3, 4e9 * (round > 5));
  floats = Float64Array.of(0.5, 1, NaN, -0); singles = Float32Array.of(0.1, 2, 3, 4); clamped = Uint8ClampedArray.of(1, 2, 3, 4);
}
const INPUTS = () => [
  [1, 2, 3], [2, 1, 0], [3, 3, 1], [0, 5, 2], [7, 2, 1], [2147483647, -2147483648, -1], [0, -3, 65536], [0.5, -0, NaN], [2 ** 53, 1e300, 3],
  ["2", "b", [4, 5]], [1, 2, 3], [null, undefined, true], [{ valueOf() { note("valueOf"); outer++; return 2; } }, [1], new Box(2)],
  [5n, 2n, 3], [], [2, 1, 0], [1.5, 4, "ab"],
];
function exercise(run) {
  for (const [round, inputs] of INPUTS().entries()) {
    reset(round);
    try { note(run.call(round % 7 === 6 ? 5 : o, ...inputs)); } catch (error) { note(error); }
    console.log(notes.join(" "), [outer, o, heir, list, bytes, words, unsigned, floats, singles, clamped, holes, box.value].map((each) => show(each)).join(" "));
  }
}
`;

const exercised = template`exercise(function (a, b, c) { ${oneOf(" | 'use strict';")}
let x = a, y = 1, z = b, kept = 2; var v = 0; const peek = () => kept;
${statements}
${statements}
return [x, y, z, v, peek()]; });`;

/** One program of so many functions. It prints 17 lines for each. */
export function randomProgram(seed: number, functions: number): string {
  return PRELUDE + fc.sample(exercised, { seed, numRuns: functions }).join("\n");
}
