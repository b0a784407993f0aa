import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { run } from "sandglass";
import { expect, test } from "vitest";
import { packZip, readZip } from "../../src/programs/archive/zip-format.ts";
import { Failure } from "../../src/programs/kit/messages.ts";

const SEEDED = { seed: 20, numRuns: 200 };
const oneOf = (...choices) => fc.constantFrom(...choices);
const textOf = (pieces, maxLength) => fc.array(oneOf(...pieces), { maxLength }).map((all) => all.join(""));

function expansion(depth) {
  const words = textOf(["a", "b.c", "d/e.h", " ", " ", "$(X)", "$(X:.c=.o)", "$$"], 5);
  if (depth === 0) return words;
  const inner = expansion(depth - 1);
  const call = (names, ...parts) => fc.tuple(oneOf(...names), ...parts).map(([name, ...all]) => `$(${name} ${all})`);
  const pattern = oneOf("%.c", "%", "d/%", "a");
  return fc.oneof(
    words,
    call(["strip", "sort", "words", "firstword", "lastword", "dir", "notdir", "suffix", "basename"], inner),
    call(["addprefix", "addsuffix", "findstring", "join", "or", "and"], inner, inner),
    call(["filter", "filter-out"], pattern, inner),
    call(["subst"], oneOf("a", ".c"), inner, inner),
    call(["if"], inner, inner, inner),
    call(["word"], oneOf("1", "2"), inner),
    call(["foreach"], oneOf("X"), inner, inner),
  );
}

const hasGnuMake = spawnSync("make", ["--version"], { encoding: "utf8" }).stdout?.includes("GNU");

test.skipIf(!hasGnuMake)("make expands as GNU make does", async () => {
  const lines = fc.sample(expansion(3), SEEDED).map((text) => `$(info [${text}])\n`);
  const Makefile = `X = p.c q/r.c\n${lines.join("")}all: ; @:\n`;
  const real = spawnSync("make", ["-f", "-"], { input: Makefile, encoding: "utf8", env: { PATH: process.env.PATH } });
  const ours = await run({ language: "bash", code: "make" }, { files: { Makefile } });
  const labelled = ({ stdout }) => stdout.split("\n").map((line, at) => [lines[at], line]);
  expect(labelled(real)).toHaveLength(lines.length + 1);
  expect(labelled(ours)).toEqual(labelled(real));
});

const zipEntries = fc.array(
  fc.record({
    name: textOf([..."ab/é \\"], 6),
    mode: oneOf(0o100644, 0o100755, 0o120777),
    // The format counts in steps of two seconds, from 1980.
    seconds: fc.integer({ min: 2e8, max: 1e9 }).map((half) => 2 * half),
    method: oneOf(0, 8),
    crc: fc.nat(),
    size: fc.nat(),
    packed: fc.uint8Array(),
  }),
);

test("a zip file reads back as it was written, and damage gives a clean error", () => {
  fc.assert(
    fc.property(zipEntries, fc.nat(), fc.nat(255), (entries, place, byte) => {
      const bytes = new Uint8Array(Buffer.concat(packZip(entries)));
      expect(readZip(bytes, "a.zip")).toEqual(entries);
      bytes[place % bytes.length] = byte;
      try {
        readZip(bytes, "a.zip");
      } catch (error) {
        expect(error).toBeInstanceOf(Failure);
      }
    }),
    SEEDED,
  );
});

test("git apply makes of one tree the other that git diff compared it with, and back", async () => {
  const content = textOf(["a\n", "b\n", "c\r\n", "-- x\n", "@@ \n", "\\ d", "\n", "\0"], 12);
  const tree = fc.dictionary(oneOf("a", "b c", "é", 'q"', "d/e", "t\tab"), content);
  const pairs = fc.sample(fc.tuple(tree, tree), { ...SEEDED, numRuns: 40 });
  const files = Object.fromEntries(
    pairs.flatMap((pair, at) =>
      pair.flatMap((side, which) =>
        Object.entries({ ...side, kept: "", side: `${which}` }).map(([path, text]) => [`${at}/${which}/${path}`, text]),
      ),
    ),
  );
  const code = `git config --global user.name Test; git config --global user.email test@example.com
  for pair in */; do (
    set -e
    cp -r $pair/0 /tmp/work && cd /tmp/work && git init -q && git add . && git commit -qm one
    git rm -rq . && cp -r /workspace/$pair/1/. . && git add .
    git diff --cached --binary > /tmp/patch
    git apply --whitespace=nowarn -R /tmp/patch && diff -r -x .git . /workspace/$pair/0 &&
      git apply --whitespace=nowarn /tmp/patch && diff -r -x .git . /workspace/$pair/1 && echo same
  ); rm -rf /tmp/work; done`;
  const { stdout, stderr } = await run({ language: "bash", code }, { files });
  expect([stdout, stderr]).toEqual(["same\n".repeat(pairs.length), ""]);
});
