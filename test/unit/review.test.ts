import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { attempt } from "../../src/fs/errno.ts";
import { O_CREAT, O_EXCL, O_WRONLY } from "../../src/fs/open-flags.ts";
import { review } from "../../src/fs/review/review.ts";
import { atOnce } from "../../src/pacing.ts";
import { newProcess } from "./file-fixtures.ts";

const path = fc.constantFrom("a", "b", "d", "d/e", "with space", 'q"\\\t\n', "é😀", "-x", "d/ b/c ");
const line = fc.constantFrom(
  "one\n",
  "two\n",
  "three\r\n",
  "\n",
  "\ufeff",
  "-- a/x\n",
  "\\ No newline at end of file\n",
  "end",
  "\r",
);
const text = fc.array(line, { maxLength: 30, size: "max" }).map((lines) => Buffer.from(lines.join("")));
const entry = fc.oneof(
  { weight: 4, arbitrary: fc.record({ bytes: text, isExecutable: fc.boolean() }) },
  fc.record({
    bytes: fc.uint8Array({ maxLength: 200, size: "max" }).map(Buffer.from),
    isExecutable: fc.constant(false),
  }),
  fc.record({ target: path }),
);
const project = fc
  .uniqueArray(fc.tuple(path, entry), { selector: ([name]) => name })
  .map((entries) => entries.filter(([name]) => !entries.some(([other]) => other.startsWith(`${name}/`))));

function treeOf(entries) {
  const files = newProcess();
  for (const [name, { bytes, isExecutable, target }] of entries) {
    for (const folder of [dirname(dirname(name)), dirname(name)]) attempt(() => files.mkdir(folder));
    if (target) files.symlink(target, name);
    else [...files.get(files.open(name, O_CREAT | O_EXCL | O_WRONLY, isExecutable ? 0o755 : 0o644)).write(bytes, null)];
  }
  return files.fs.tree;
}

function onDisk(folder) {
  const names = fs.readdirSync(folder, { withFileTypes: true });
  return Object.assign(
    {},
    ...names.map((item) => {
      const at = `${folder}/${item.name}`;
      if (item.isDirectory())
        return Object.fromEntries(Object.entries(onDisk(at)).map(([name, value]) => [`${item.name}/${name}`, value]));
      return {
        [item.name]: item.isFile()
          ? { bytes: fs.readFileSync(at), isExecutable: (fs.statSync(at).mode & 0o100) > 0 }
          : { target: fs.readlinkSync(at) },
      };
    }),
  );
}

function expectGitToApply(before, after) {
  const folder = fs.mkdtempSync(`${tmpdir()}/sandglass-patch-`);
  const apply = (from, to, ...flags) =>
    execFileSync("git", ["apply", "--allow-empty", "--whitespace=nowarn", ...flags], {
      cwd: folder,
      input: atOnce(atOnce(review(treeOf(from), treeOf(to), "/workspace")).makePatch()).patch,
    });
  try {
    // As text, since comparing large buffers byte by byte takes the matcher many seconds.
    const readable = (entries) =>
      entries.map(([name, { bytes, ...rest }]) => [name, bytes?.toString("latin1"), rest]).sort();
    apply([], before);
    expect(readable(Object.entries(onDisk(folder)))).toEqual(readable(before));
    apply(before, after);
    expect(readable(Object.entries(onDisk(folder)))).toEqual(readable(after));
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

test("git applies the patch between any two projects", () => {
  fc.assert(fc.property(project, project, expectGitToApply), { seed: 6, numRuns: 150 });
});

test("and the one for a file that has changed all over", () => {
  const file = (step, length = 3000) => [
    [
      "f",
      {
        bytes: Buffer.from(`top\n${Array.from({ length }, (_, n) => `${n * step}\n`).join("")}end`),
        isExecutable: false,
      },
    ],
  ];
  expectGitToApply(file(1), file(-1));
  expectGitToApply(file(1, 250_000), file(-1, 250_001));
});
