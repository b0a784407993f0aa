import fc from "fast-check";
import { expect, test } from "vitest";
import { visitChanges } from "../../src/fs/changes.ts";
import { FileSystem } from "../../src/fs/file-system.ts";
import { initialTree } from "../../src/fs/initial-tree.ts";
import { O_APPEND } from "../../src/fs/open-flags.ts";
import { applyPatch, buffersOf, diffTrees, type Patch } from "../../src/fs/patch.ts";
import { Stage, splitPatch } from "../../src/fs/staged-patch.ts";
import type { Tree } from "../../src/fs/tree.ts";
import { atOnce } from "../../src/pacing.ts";
import { describeTree, newProcess, randomSteps, treeAfter, writeFile } from "./file-fixtures.ts";

const treePairs = fc.tuple(randomSteps, randomSteps, fc.boolean()).map(([first, second, related]) => {
  const before = treeAfter(first);
  return [before, treeAfter(second, related ? before : initialTree())] as const;
});

const summary = (tree: Tree) => [describeTree(tree), tree.bytes, tree.files, tree.nextIno];
const send = (base: Tree, from: Tree, to: Tree) => applyPatch(base, structuredClone(diffTrees(from, to)));

test("a patch turns a replica of one tree into the other, forwards and back", () => {
  const property = fc.property(treePairs, ([before, after]) => {
    const replica = send(send(initialTree(), initialTree(), before), before, after);
    expect(summary(replica)).toEqual(summary(after));
    expect(summary(send(replica, after, before))).toEqual(summary(before));
  });
  fc.assert(property, { seed: 4, numRuns: 200 });
}, 60_000);

function changedPaths(before, after, scope = {}) {
  const found = [];
  atOnce(visitChanges(before, after, { under: "/", ...scope }, ({ type, path }) => found.push({ type, path })));
  return found;
}

test("visitChanges agrees with comparing every path", () => {
  const property = fc.property(treePairs, (pair) => {
    const [before, after] = pair.map(describeTree);
    const withoutLinkCount = (entry: string) => entry.replace(/^(\w+ \d+) \d+/, "$1");
    const expected = Object.keys({ ...before, ...after })
      .sort()
      .flatMap((path) => {
        const [old, next] = [before[path], after[path]];
        if (old?.[0] !== next?.[0]) return [old && { type: "removed", path }, next && { type: "added", path }];
        return withoutLinkCount(old) !== withoutLinkCount(next) && { type: "modified", path };
      });
    expect(changedPaths(...pair)).toEqual(expected.filter(Boolean));
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
}, 60_000);

test("the bytes of a large patch travel ahead of it", () => {
  const files = newProcess();
  const bytes = Uint8Array.from({ length: 9e6 }, (_, at) => at % 251);
  writeFile(files, "small", "x");
  const before = files.fs.tree;
  writeFile(files, "small", "yz", O_APPEND);
  expect(splitPatch(diffTrees(before, files.fs.tree))).toBeUndefined();
  writeFile(files, "large", bytes);
  const { groups, rest } = splitPatch(diffTrees(before, files.fs.tree));
  const stage = new Stage();
  for (const group of structuredClone(groups)) stage.addCopies(group, 1e7);
  const copy = newProcess(new FileSystem(applyPatch(before, stage.complete(rest), true), files.fs.options));
  expect([groups.length, Buffer.compare(copy.readFile("large"), bytes), copy.readFile("small").length]).toEqual([
    3, 0, 3,
  ]);
  expect(() => stage.addCopies([bytes], 1e6)).toThrow("staged");
});

test("an append sends only the bytes appended, in a buffer of their own", () => {
  const files = newProcess();
  writeFile(files, "log", new Uint8Array(1_000_000).fill(1));
  for (let line = 0; line < 100; line++) {
    const before = files.fs.tree;
    writeFile(files, "log", "x".repeat(1000), O_APPEND);
    expect(buffersOf(diffTrees(before, files.fs.tree)).map(({ byteLength }) => byteLength)).toEqual([1000]);
  }
});

test("moving a folder sends the folder and its parents, not its contents", () => {
  const files = newProcess();
  files.mkdir("d");
  for (let index = 0; index < 100; index++) writeFile(files, `d/${index}`, "x");
  const before = files.fs.tree;
  files.rename("d", "/tmp/e");
  expect(diffTrees(before, files.fs.tree).changed).toHaveLength(3);
  expect(files.readFile("/tmp/e/7")).toEqual(Uint8Array.of(120));
  writeFile(files, "/tmp/e/7", "y");
  expect(changedPaths(before, files.fs.tree)).toHaveLength(202);
  expect(changedPaths(before, files.fs.tree, { foldsMoves: true })).toEqual([
    { type: "added", path: "/tmp/e" },
    { type: "modified", path: "/tmp/e/7" },
    { type: "removed", path: "/workspace/d" },
  ]);
});

const times = { atimeMs: 0, mtimeMs: 0, ctimeMs: 0, birthtimeMs: 0 };
const folder = (ino: number, parent: number, name = "d") => ({
  kind: "directory",
  ino,
  mode: 0o755,
  times,
  links: [{ parent, name }],
});
const file = (fields: object) => ({ ...folder(40, 2, "f"), kind: "file", size: 0, edits: [], ...fields });
const edit = (keep: number, length: number) => ({ index: 0, keep, bytes: new Uint8Array(length) });

test.each<[string, object]>([
  ["no shape at all", { changed: "all" }],
  ["a hole in a list", { changed: new Array(1) }],
  ["a name with a slash", { changed: [folder(40, 2, "a/b")] }],
  ["the name ..", { changed: [folder(40, 2, "..")] }],
  ["a name that is taken", { changed: [folder(40, 1, "tmp")] }],
  ["a missing parent", { changed: [folder(40, 99)] }],
  ["a file as a parent", { changed: [file({}), folder(41, 40)] }],
  ["a cycle", { changed: [folder(40, 41), folder(41, 40)] }],
  ["an inode without a name", { changed: [file({ links: [] })] }],
  ["an inode listed twice", { changed: [folder(40, 2, "a"), folder(40, 2, "b")] }],
  [
    "a folder with two names",
    { changed: [{ ...folder(40, 2), links: [2, 3].map((parent) => ({ parent, name: "d" })) }] },
  ],
  ["an entry in /dev", { changed: [folder(40, 4)] }],
  ["a new device", { changed: [file({ kind: "device", device: "null" })] }],
  ["the removal of the root", { removed: [1] }],
  ["the removal of /workspace", { removed: [2] }],
  ["the removal of a folder that has entries", { removed: [5] }],
  ["a negative size", { changed: [file({ size: -1 })] }],
  ["bytes past the size", { changed: [file({ size: 1, edits: [edit(0, 2)] })] }],
  ["keeping bytes that were never there", { changed: [file({ size: 9, edits: [edit(5, 1)] })] }],
  ["a file that escapes the count", { changed: [file({ ino: 30 })] }],
  ["a number that would be reused", { changed: [folder(200, 2)] }],
])("refuses a patch with %s", (_, fields) => {
  const patch = { nextIno: 100, removed: [], changed: [], ...fields } as Patch;
  expect(() => applyPatch(initialTree(), patch)).toThrow(/^Invalid file patch/);
});
