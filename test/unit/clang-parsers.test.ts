import fc from "fast-check";
import { expect, test } from "vitest";
import { withoutLargeZeros } from "../../src/runtimes/clang/large-arrays.ts";
import { widenSource } from "../../src/runtimes/clang/long-source.ts";
import { parsePlan } from "../../src/runtimes/clang/plan.ts";
import { preambleOf } from "../../src/runtimes/clang/preamble.ts";

const seeded = { seed: 8, numRuns: 300 };

test("a plan gives back the words that the driver quoted, and its messages", () => {
  const word = fc.string({ unit: fc.constantFrom(..."a \n\"\\$'é"), minLength: 1 });
  fc.assert(
    fc.property(fc.array(fc.array(word, { minLength: 1 })), (steps) => {
      const lines = steps.map((step) => ` ""${step.map((text) => ` "${text.replace(/["\\$]/g, "\\$&")}"`).join("")}\n`);
      const messages = "clang: warning: unused\n";
      expect(parsePlan(`clang version 22\nInstalledDir: \n${messages}${lines.join("")}`, false)).toEqual({
        steps,
        messages,
      });
    }),
    seeded,
  );
});

const own = {
  "own.h": "#ifndef OWN_H\n#define OWN_H\n#include <set>\nint a;\n#include <list>",
  "loop.h": '#include "loop.h"',
};
const headers = { isSystem: (name) => name !== "mine.h", read: (name) => own[name] && [name, own[name]] };

test("a preamble ends at the first line that could change a header's meaning", () => {
  const blank = fc.constantFrom(
    "",
    "\r\n",
    "// #include <no>\n",
    "/*\n#include <no>\n*/",
    '#pragma GCC optimize("O3")\n',
  );
  const include = fc.tuple(blank, fc.constantFrom("map", "bits/stdc++.h", "stdio.h"), fc.constantFrom("", " "));
  const ender = fc.constantFrom(
    "#define int long",
    "#if 0",
    "int a;",
    "#include <mine.h>",
    "// \\",
    "/*",
    '#include "loop.h"',
    '#include "none.h"',
  );
  fc.assert(
    fc.property(fc.array(include), ender, (includes, last) => {
      const text = includes.map(([before, name, gap]) => `${before}#${gap}include${gap}<${name}>\n`).join("");
      const names = [...new Set(includes.map(([, name]) => name))];
      expect(preambleOf("a.cpp", `${text}${last}\n#include <late>\n`, headers)).toEqual(names);
    }),
    seeded,
  );
});

test("a preamble goes on into a header of the program's own", () => {
  expect(preambleOf("a.cpp", '#include <map>\n#include "own.h"\n#include <late>', headers)).toEqual(["map", "set"]);
});

test("a large global of zeros gets a page for each 64 KiB that C's rules give it, and others stay", () => {
  const field = fc.record({ bytes: fc.constantFrom(1, 2, 4, 8), count: fc.integer({ min: 1, max: 5 }) });
  const property = fc.property(
    fc.array(field, { minLength: 1, maxLength: 5 }),
    fc.nat(200_000),
    fc.boolean(),
    (fields, length, isPacked) => {
      let size = 0;
      const padTo = (bytes) => (isPacked ? size : Math.ceil(size / bytes) * bytes);
      for (const { bytes, count } of fields) size = padTo(bytes) + bytes * count;
      size = padTo(Math.max(...fields.map(({ bytes }) => bytes))) * length;
      const body = fields.map(({ bytes, count }) => `[${count} x i${bytes * 8}]`).join(", ");
      const type = `%"class.a<b, c>" = type ${isPacked ? `<{ ${body} }>` : `{ ${body} }`}\n`;
      const module = `${type}@a = hidden global [${length} x %"class.a<b, c>"] zeroinitializer, align 16\n`;
      const rewritten = withoutLargeZeros(module);
      if (size < 2 ** 20) expect(rewritten).toBe(module);
      else expect(rewritten.split(".p2align 16").length - 2).toBe(Math.ceil(size / 65_536));
    },
  );
  fc.assert(property, seeded);
  for (const type of ["%a", "<4 x i32>", "{ i8", "%unknown"]) {
    const module = `%a = type { %a, %a }\n@a = global [9999999 x ${type}] zeroinitializer, align 4\n`;
    expect(withoutLargeZeros(module)).toBe(module);
  }
});

test("widening a source changes each plain long, and nothing in comments, strings or longer types", () => {
  const kept = [
    "long long",
    "long const long",
    "long double",
    "double long",
    "longer",
    "1.5L",
    "7LL",
    "0xffLLU",
    "'l'",
  ];
  const inert = ['"long 1L \\" atol"', "/* long */", "// long\\\nlong\n", 'R"x(long )" 1L)x"', "#include <long.h>\n"];
  const changed = [
    ["long", "long long"],
    ["unsigned long int", "unsigned long long int"],
    ["long /* long */ x", "long long /* long */ x"],
    ["1'000UL", "1'000ULL"],
    ["0xAlu", "0xAllu"],
    ["std::stol", "std::stoll"],
  ];
  const pieces = fc.array(fc.constantFrom(...[...kept, ...inert].map((text) => [text, text]), ...changed));
  const side = (pairs, index) => pairs.map((pair) => pair[index]).join("; ");
  fc.assert(
    fc.property(pieces, (pairs) => {
      expect(widenSource(side(pairs, 0))).toBe(side(pairs, 1));
      expect(widenSource(side(pairs, 1))).toBe(side(pairs, 1));
    }),
    { seed: 1 },
  );
});
