import fc from "fast-check";
import { expect, test } from "vitest";
import { exportTree } from "../../src/fs/archive/export.ts";
import { storeIsFull } from "../../src/store/backends/backend.ts";
import { memoryBackend } from "../../src/store/backends/memory.ts";
import { encodeTree } from "../../src/store/objects/encode-tree.ts";
import { outlineOf } from "../../src/store/objects/outline.ts";
import { Repository } from "../../src/store/repository.ts";
import { describeTree, LIMITS, newProcess, randomSteps, treeAfter, writeFile } from "./file-fixtures.ts";

const KINDS = ["packs", "indexes", "snapshots", "tags", "sandboxes"];
const EVENTS = { dropped: 0, entries: ['[0,"lifecycle",{"action":"open"}]'] };
const IDENTITY = { id: "id", key: "k", labels: {}, createdAt: 0 };

function outlineWith(files) {
  const process = newProcess();
  for (const [path, text] of Object.entries(files)) writeFile(process, path, text);
  return outlineOf(process.fs.tree, undefined);
}

const namesIn = async (backend) => ["format", "state", ...(await Promise.all(KINDS.map(backend.list))).flat()];

async function copyOf(backend) {
  const [copy, names] = [memoryBackend(), await namesIn(backend)];
  await copy.write([new Map((await backend.get(names)).map((bytes, at) => [names[at], bytes?.slice() ?? null]))]);
  return copy;
}

/** Reads a copy, since whoever saved still holds the key. */
const keyed = async (backend) =>
  describeTree(await (await new Repository(await copyOf(backend)).sandboxes.claim("k")).load("root", LIMITS));
const tagged = async (backend, tag) => describeTree(await new Repository(backend).snapshots.load(tag, LIMITS));

test("any tree comes back as it was, and saving step by step gives what saving at once does", async () => {
  await fc.assert(
    fc.asyncProperty(randomSteps, async (steps) => {
      const backend = memoryBackend();
      const claim = await new Repository(backend).sandboxes.claim("k");
      let outline;
      // Each of these trees is made anew, so that inode numbers are reused for other things.
      for (const count of [steps.length >> 1, steps.length >> 2, steps.length]) {
        outline = outlineOf(treeAfter(steps.slice(0, count)), outline);
        await claim.save(IDENTITY, outline, EVENTS);
      }
      expect(await keyed(backend)).toEqual(describeTree(outline.tree));
      const { id } = await new Repository(backend).snapshots.save(outline, "t");
      expect(id).toBe((await encodeTree(outlineOf(outline.tree, undefined), false)).root);
      expect(await exportTree(await new Repository(backend).snapshots.load("t", LIMITS))).toEqual(
        await exportTree(outline.tree),
      );
    }),
    { seed: 6, numRuns: 60 },
  );
});

test("a folder's objects do not depend on how it grew and shrank", async () => {
  const change = fc.record({ adds: fc.boolean(), from: fc.nat(700), count: fc.nat(700), moves: fc.boolean() });
  await fc.assert(
    fc.asyncProperty(fc.array(change, { minLength: 3, maxLength: 6 }), async (changes) => {
      const files = newProcess();
      let [outline, folder] = [undefined, "/workspace/d"];
      files.mkdir(folder);
      for (const { adds, from, count, moves } of changes) {
        for (let n = from; n < from + count; n++) {
          if (adds) writeFile(files, `${folder}/${n}`, "");
          else if (files.kindOf(`${folder}/${n}`)) files.unlink(`${folder}/${n}`);
        }
        const next = folder === "/tmp/d" ? "/workspace/d" : "/tmp/d";
        if (moves) files.rename(folder, next);
        folder = moves ? next : folder;
        outline = outlineOf(files.fs.tree, outline);
        const [stepwise, atOnce] = await Promise.all(
          [outline, outlineOf(files.fs.tree, undefined)].map((each) => encodeTree(each, true)),
        );
        expect([stepwise.root, stepwise.files]).toEqual([atOnce.root, files.readdir(folder).length]);
      }
    }),
    { seed: 6, numRuns: 10 },
  );
});

async function prepared() {
  const backend = memoryBackend();
  const repository = new Repository(backend);
  const old = outlineWith({ same: "s".repeat(300_000), f: "old" });
  await repository.snapshots.save(outlineWith({ same: "s".repeat(300_000), f: "doomed" }), "doomed");
  await repository.snapshots.save(old, "kept");
  await (await repository.sandboxes.claim("k")).save(IDENTITY, old, EVENTS);
  const next = outlineWith({ same: "s".repeat(300_000), f: Array.from({ length: 60_000 }, (_, n) => n).join() });
  return { backend, old: describeTree(old.tree), next };
}

test("a crash after any record, in any order within a step, leaves the old state or the new", async () => {
  const { backend: original, old, next } = await prepared();
  const seen = new Set();
  for (const isReversed of [false, true]) {
    for (let allowed = 0, hasCrashed = true; hasCrashed; allowed++) {
      const backend = await copyOf(original);
      let left = allowed;
      const write = async (steps) => {
        for (const record of steps.flatMap((step) => (isReversed ? [...step].reverse() : [...step]))) {
          if (left-- <= 0) throw new Error("crash");
          await backend.write([new Map([record])]);
        }
      };
      const dying = new Repository({ ...backend, write });
      const work = dying.sandboxes.claim("k").then((claim) => claim.save(IDENTITY, next, EVENTS));
      hasCrashed = await work
        .then(() => dying.snapshots.delete("doomed"))
        .then(
          () => false,
          () => true,
        );
      const found = await keyed(backend);
      expect([old, describeTree(next.tree)]).toContainEqual(found);
      seen.add(JSON.stringify(found));
      expect(await tagged(backend, "kept")).toEqual(old);
      await new Repository(backend).snapshots.save(next, "after");
      expect(await tagged(backend, "after")).toEqual(describeTree(next.tree));
    }
  }
  expect(seen.size).toBe(2);
});

test("damage to any record gives the right files or a clean error, and only a pack's or their own record's loses any", async () => {
  const { backend: original, old } = await prepared();
  const outcomes = new Set();
  for (const name of await namesIn(original)) {
    const [bytes] = await original.get([name]);
    const flipped = [0, 0.3, 0.6, 0.98].map((share) =>
      bytes.map((byte, at) => (at === Math.floor(bytes.length * share) ? byte ^ 4 : byte)),
    );
    for (const damaged of [null, bytes.slice(0, bytes.length >> 1), ...flipped]) {
      const backend = await copyOf(original);
      await backend.write([new Map([[name, damaged]])]);
      const found = await tagged(backend, "kept").catch(({ code }) => code);
      outcomes.add(typeof found === "string" ? `${name.split("/")[0]} ${found}` : "whole");
      if (typeof found !== "string") expect(found).toEqual(old);
    }
  }
  expect([...outcomes].sort()).toEqual([
    "packs corrupt",
    "snapshots not_found",
    "tags corrupt",
    "tags not_found",
    "whole",
  ]);
});

test("a store with no room at all can still be emptied, and then used", async () => {
  const { backend, old, next } = await prepared();
  await new Repository(backend).snapshots.save(next, "large");
  const size = async () =>
    (await backend.get(await namesIn(backend))).reduce((sum, bytes) => sum + (bytes?.length ?? 0), 0);
  const capacity = await size();
  const write = async (steps) => {
    for (const record of steps.flatMap((step) => [...step])) {
      if (record[1] && (await size()) + record[1].length > capacity) throw storeIsFull();
      await backend.write([new Map([record])]);
    }
  };
  const { snapshots } = new Repository({ ...backend, write });
  const more = outlineWith({ f: "more".repeat(5000) });
  await expect(snapshots.save(more, "more")).rejects.toMatchObject({ code: "quota" });
  await snapshots.delete("large");
  await snapshots.save(more, "more");
  expect([await tagged(backend, "kept"), await tagged(backend, "more")]).toEqual([old, describeTree(more.tree)]);
});

test("two users of one store see each other's saves and collections", async () => {
  const backend = memoryBackend();
  const [first, second] = [new Repository(backend), new Repository(backend)];
  const outline = outlineWith({ f: "shared" });
  await first.snapshots.save(outline, "t");
  await second.snapshots.delete("t");
  await first.snapshots.save(outline, "t");
  expect(describeTree(await second.snapshots.load("t", LIMITS))).toEqual(describeTree(outline.tree));
});
