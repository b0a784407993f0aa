import fc from "fast-check";
import { expect, test } from "vitest";
import { Input } from "../../src/programs/archive/streams.ts";
import { GitFailure } from "../../src/programs/git/failures.ts";
import { packet, readPacket } from "../../src/programs/git/remote/packets.ts";
import { sealed } from "../../src/programs/git/store/codec.ts";
import { parseConfig, withSetting } from "../../src/programs/git/store/config-file.ts";
import { encodeCommit, parseCommit, parseTag, parseTree } from "../../src/programs/git/store/formats.ts";
import { encodeIndex, Index, parseIndex } from "../../src/programs/git/store/index-file.ts";
import { applyDelta } from "../../src/programs/git/store/pack.ts";
import { decode, encode } from "../../src/programs/kit/text.ts";
import { done } from "../../src/worker/scheduling/task.ts";

const check = (...args) => fc.assert(fc.property(...args), { seed: 7, numRuns: 300 });
const git = {
  tool: { spend: () => false },
  work: () => done(undefined),
  sorted: (texts) => done([...texts].sort()),
  hold(bytes) {
    if (bytes > 2 ** 24) throw new GitFailure("memory exhausted");
  },
};

function finish(task) {
  for (let step = task.next(); ; step = task.next()) if (step.done) return step.value;
}

function failsCleanly(parse) {
  try {
    parse();
  } catch (error) {
    expect(error).toBeInstanceOf(GitFailure);
  }
}

const awkward = fc.string({ unit: fc.constantFrom(...'ab é"\\#;=[]\t\n.') });
const id = fc.stringMatching(/^[\da-f]{40}$/);

test("settings read back as they were written", () => {
  check(fc.array(fc.tuple(awkward, awkward)), (pairs) => {
    const settings = pairs.map(([name, value]) => [`s.${name.replaceAll("\n", "")}.k`, value]);
    const text = settings.reduce((old, [key, value]) => withSetting(old, key, value), "# kept");
    const read = parseConfig(text, "config").filter(({ value }) => value !== undefined);
    expect(new Map(read.map(({ key, value }) => [key, value]))).toEqual(new Map(settings));
    expect(text).toMatch(/^# kept/);
  });
});

test("a commit reads back as it was written", () => {
  check(id, fc.array(id), awkward, fc.nat(), (tree, parents, message, seconds) => {
    const author = { name: "A é", email: "a@example.com", seconds, zone: "-0330" };
    const commit = { id: tree, tree, parents, author, committer: author, message };
    expect(parseCommit(tree, encodeCommit(commit))).toEqual(commit);
  });
});

test("an index reads back as it was written, and damage gives a clean error", () => {
  check(fc.dictionary(awkward, fc.tuple(id, fc.nat(2))), fc.nat(), fc.nat(255), (files, place, byte) => {
    const index = new Index();
    for (const [name, [id, kind]] of Object.entries(files)) {
      const entry = { mode: 0o100644, id };
      [index.files, index.intents, index.conflicts][kind].set(`f${name}`, kind < 2 ? entry : [undefined, entry, entry]);
    }
    const bytes = finish(encodeIndex(git, index));
    expect(finish(parseIndex(git, bytes))).toEqual(index);
    const damaged = bytes.slice(0, -20).with(place % (bytes.length - 20), byte);
    failsCleanly(() => finish(parseIndex(git, finish(sealed(git, [damaged])))));
  });
});

test("a delta copies and inserts", () => {
  check(
    fc.uint8Array({ minLength: 9, maxLength: 60 }),
    fc.nat(4),
    fc.uint8Array({ minLength: 1, maxLength: 60 }),
    (base, start, added) => {
      const delta = Uint8Array.of(base.length, 5 + added.length, 0x91, start, 5, added.length, ...added);
      expect([...finish(applyDelta(git, base, delta))]).toEqual([...base.subarray(start, start + 5), ...added]);
    },
  );
});

test("packets read back however they are cut", () => {
  check(fc.array(awkward), fc.integer({ min: 1, max: 9 }), (lines, size) => {
    const bytes = encode(lines.map(packet).join(""));
    let at = 0;
    const input = new Input(() => {
      at += size;
      return done(at - size < bytes.length ? bytes.subarray(at - size, at) : undefined);
    });
    expect(lines.map(() => decode(finish(readPacket(input))))).toEqual(lines);
  });
});

test("any bytes give a result or a clean error", () => {
  check(fc.uint8Array(), awkward, (bytes, text) => {
    const pieces = [bytes];
    failsCleanly(() => parseConfig(`[a]\n${text}`, "config"));
    failsCleanly(() => parseCommit("", bytes));
    failsCleanly(() => parseTag("", bytes));
    failsCleanly(() => [...parseTree("", Uint8Array.of(...encode("100644 "), ...bytes))]);
    failsCleanly(() => finish(applyDelta(git, bytes, Uint8Array.of(bytes.length, ...bytes))));
    failsCleanly(() => finish(readPacket(new Input(() => done(pieces.pop())))));
  });
});
