import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { run } from "sandglass";
import { describe, expect, test } from "vitest";
import { formatFloat } from "../../src/programs/kit/format-number.ts";
import { parseOptions } from "../../src/programs/kit/options.ts";
import { byteLength, compareText, decode, encode } from "../../src/programs/kit/text.ts";

const seeded = { seed: 1, numRuns: 300 };
const END = "\n%%%\n";

const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const oneOf = (...choices) => fc.constantFrom(...choices);
const joined = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part))).map((all) => all.join(""));
const textOf = (pieces, maxLength) => fc.array(oneOf(...pieces), { maxLength }).map((all) => all.join(""));
const linesOf = (pieces, length, maxLength) =>
  fc.array(joined(textOf(pieces, length), "\n"), { minLength: 1, maxLength }).map((all) => quote(all.join("")));
const scriptOf = (commands) =>
  commands.map((command) => `${command}; printf '[%s]${END.replaceAll("%", "%%")}' $?`).join("\n");

/** One shell runs all the commands. Returns what each printed, and its exit code. */
async function ours(commands) {
  const { stdout, stderr, stoppedBy } = await run({ language: "bash", code: scriptOf(commands) });
  expect(stoppedBy, stderr).toBe(null);
  return stdout.split(END);
}

const isGnu = (tool) => /GNU|Free Software/.test(spawnSync(tool, ["--version"], { encoding: "utf8" }).stdout ?? "");

function agrees(name, tool, command) {
  test.skipIf(!isGnu(tool))(name, async () => {
    const commands = fc.sample(command, { seed: 1, numRuns: 120 });
    const options = { input: scriptOf(commands), env: { PATH: process.env.PATH, LANG: "C.UTF-8" }, encoding: "utf8" };
    const real = spawnSync("bash", ["--norc"], options).stdout.split(END);
    const labelled = (results) => commands.map((line, index) => [line, results[index]]);
    expect(real).toHaveLength(commands.length + 1);
    expect(labelled(await ours(commands))).toEqual(labelled(real));
  });
}

function pattern(depth, openings = ["("], suffixes = [""]) {
  const atom = oneOf("a", "b", "c", ".", "[ab]", "[^a]", " ", "é");
  if (depth === 0) return atom;
  const inner = pattern(depth - 1, openings, suffixes);
  return fc.oneof(
    atom,
    joined(inner, inner),
    joined(inner, inner, inner),
    joined(oneOf(...openings), inner, "|", inner, ")"),
    joined("(", atom, inner, ")", oneOf("*", "+", "?", "{2}", "{1,2}"), oneOf(...suffixes)),
    joined(atom, oneOf("*", "+", "?"), oneOf(...suffixes)),
  );
}

function arithmetic(depth, operators, leaf) {
  if (depth === 0) return leaf;
  const inner = arithmetic(depth - 1, operators, leaf);
  return fc.oneof(
    leaf,
    joined(inner, " ", oneOf(...operators), " ", inner),
    joined("(", inner, " ", oneOf(...operators), " ", inner, ")"),
  );
}

describe("agreement with the real tools", () => {
  const input = joined("printf %s ", linesOf([..."aabc é"], 9, 4), " | ");
  const extended = joined(oneOf("", "", "^", "\\<"), pattern(3), oneOf("", "", "$", "\\>"));
  const basic = extended.map((source) => source.replace(/[(){}|+?]/g, "\\$&"));
  const perl = pattern(3, ["(", "(?=", "(?!", "(?>"], ["", "?"]);
  const address = oneOf("", "", "2", "$", "/3/", "2,4", "/2/,/5/", "1~2", "2,+1", "4,2", "/[24]/,3", "0,/1/");
  const command = oneOf(..."pdNnPhHgGx=", "s/[1-3]/&&/", "!d", "c x", "a y", "i z", "y/12/21/");
  const script = fc.array(joined(address, command), { minLength: 1, maxLength: 5 }).map((all) => quote(all.join("\n")));
  const file = joined("<(printf %s ", linesOf([..."abcd"], 1, 14), ")");
  const key = joined(oneOf(..."123"), oneOf("", ".2"), oneOf("", ..."nbVfrh"), oneOf("", ",1", ",2", ",2.1", ",3b"));
  const decimal = joined(fc.integer({ min: 1, max: 999 }), oneOf("", ".5", ".250", ".007"));
  const conversion = joined(
    "%",
    textOf([..."-+0 "], 2),
    oneOf("", "7", "12"),
    oneOf("", ".0", ".3", ".17"),
    oneOf(..."defgG"),
  );

  agrees(
    "extended patterns",
    "grep",
    joined(input, "grep -nE ", oneOf("-o", "-w", "-x", "-io"), " ", extended.map(quote)),
  );
  agrees("basic patterns", "grep", joined(input, "grep -no ", basic.map(quote)));
  agrees("Perl's patterns", "grep", joined(input, "grep -noP ", perl.map(quote)));
  agrees("groups", "sed", joined(input, "sed -E 's/(", pattern(2), ")(", pattern(1), ")/<\\1,\\2>/'"));
  agrees("sed scripts", "sed", joined("seq 6 | sed ", oneOf("", "-n "), script));
  agrees("hunks", "diff", joined("diff -L a -L b ", oneOf("", "-u", "-U1", "-c", "-y -W40"), " ", file, " ", file));
  agrees(
    "sort keys",
    "sort",
    joined(
      "printf %s ",
      linesOf([..."ab01 ,.-A9~"], 7, 7),
      " | sort ",
      oneOf("", "-t,", "-u", "-s", "-rb"),
      " -k",
      key,
    ),
  );
  agrees(
    "tabs and widths",
    "fold",
    joined(
      "printf %s ",
      linesOf([..."a   \t"], 20, 2),
      " | ",
      oneOf("unexpand -a", "unexpand -t3", "expand -t3", "fold -sw7"),
    ),
  );
  agrees(
    "bc's arithmetic",
    "bc",
    joined("echo 'scale = ", fc.nat(8), "; ", arithmetic(3, [..."+-*/%"], decimal), "' | bc"),
  );
  agrees(
    "awk's formats",
    "gawk",
    joined(`gawk 'BEGIN { printf "`, conversion, '", ', oneOf("", "-"), decimal, oneOf("", "e3", "e9"), " }'"),
  );
  agrees(
    "awk's operators",
    "gawk",
    joined(
      "gawk 'BEGIN { x = 2; print (",
      arithmetic(3, [..."+-*", "", "&&", "||"], oneOf("1", "0", "x", '"3a"', "!x", "(x < 3)", "u")),
      ") }'",
    ),
  );
});

describe("properties", () => {
  test("any bytes survive being text, and keep their order", () => {
    const bytes = fc
      .array(oneOf(0x41, 0x80, 0xbf, 0xc3, 0xa9, 0xe2, 0xed, 0xef, 0xf0, 0x9f, 0xff))
      .map((all) => Uint8Array.from(all));
    fc.assert(
      fc.property(bytes, bytes, (left, right) => {
        expect(encode(decode(left))).toEqual(left);
        expect(byteLength(decode(left))).toBe(left.length);
        expect(compareText(decode(left), decode(right))).toBe(Buffer.compare(left, right));
      }),
      seeded,
    );
  });

  test("%.17g reads back as the same number", () => {
    const conversion = { flags: "", width: 0, precision: 17, letter: "g" };
    fc.assert(
      fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), (value) =>
        Object.is(Number(formatFloat(conversion, value)), value),
      ),
      seeded,
    );
  });

  test("every spelling of an option gives the same value", () => {
    fc.assert(
      fc.property(fc.string({ minLength: 1 }), (value) => {
        for (const args of [
          ["-qn", value, "f"],
          ["f", `-qn${value}`],
          ["--qui", `--lines=${value}`, "--", "f"],
          ["-q", "f", "--li", value],
        ])
          expect({ ...parseOptions(args, "n|lines= q|quiet") }).toEqual({
            list: [
              ["q", ""],
              ["n", value],
            ],
            operands: ["f"],
          });
      }),
      seeded,
    );
  });

  test("patch applies what diff finds, in both directions", async () => {
    const text = textOf(["a\n", "b\n", "c\n", "\n", "d"], 20).map(quote);
    const commands = fc
      .sample(fc.tuple(text, text, fc.nat(3)), { seed: 1, numRuns: 100 })
      .map(
        ([old, next, context]) =>
          `printf %s ${old} | tee a > w; printf %s ${next} > b; diff -U${context} a b > p; patch -s w p && cmp w b && patch -sR w p && cmp w a`,
      );
    expect(await ours(commands)).toEqual([...commands.map(() => "[0]"), ""]);
  });

  test.each([
    [
      "awk",
      [
        "BEGIN",
        "function f(a)",
        "f(",
        "if",
        "else",
        "print",
        "printf",
        "getline",
        "delete",
        "in",
        "x",
        "1",
        '"',
        "/",
        "length",
        "sub(",
        "\n",
        ..."{}()[]$;,=<>|?:+!",
      ],
    ],
    ["sed", ["s", "y", "/", "/", "\\", "1", "$", "\n", "\\(", "\\)", "\\1", ..."{}!,;~aicpdq[]*&"]],
    ["grep -E", ["\\", "[:", ":]", "alpha", ..."()[]{}|*+?^$.,-a12"]],
    ["grep -P", ["\\", "(?", ..."()[]{}|*+?^$<=!>:kpQa1"]],
    ["tr x", ["\\", "[:", ":]", "upper", ..."[]*=-a07"]],
    ["bc <<<", ["define f(a)", "f(", "if", "return", "print", "auto", "x", "1", '"', "/*", "\n", ..."{}()[];,=.+^!"]],
  ])("%s takes any program with an exit code of its own", async (tool, pieces) => {
    const programs = fc.sample(fc.array(oneOf(...pieces), { minLength: 1, maxLength: 12 }), { seed: 1, numRuns: 200 });
    const results = await ours(
      programs.map((all) => `echo a | ${tool} ${quote(all.join(tool === "awk" ? " " : ""))} > /dev/null`),
    );
    expect(results.slice(0, -1).filter((result) => !/^\[[012]\]$/.test(result))).toEqual([]);
    expect(results).toHaveLength(programs.length + 1);
  });
});
