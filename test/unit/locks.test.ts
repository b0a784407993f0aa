import fc from "fast-check";
import { expect, test } from "vitest";
import { attempt } from "../../src/fs/errno.ts";
import { conflictsWith, releaseLocks, setLock } from "../../src/worker/files/locks.ts";

const BYTES = 8;
const owners = [{}, {}, {}];
const lockOf = (who, mode, start, end) => ({ family: "record", owner: owners[who], mode, start, end, pid: who });
const newFile = () => ({ ino: 40, holders: 1, orphan: undefined });

test("record locks agree with a table of every byte", () => {
  const step = fc.tuple(
    fc.nat(2),
    fc.constantFrom("shared", "exclusive", "none", "close"),
    fc.nat(BYTES - 1),
    fc.integer({ min: 1, max: BYTES }),
  );
  const property = fc.property(fc.array(step, { maxLength: 40, size: "max" }), (steps) => {
    const file = newFile();
    const table = owners.map(() => Array(2 * BYTES).fill("none"));
    const isBlocked = (who, mode, start, end) =>
      mode !== "none" &&
      table.some(
        (row, other) =>
          other !== who &&
          row.slice(start, end).some((held) => held === "exclusive" || (held === "shared" && mode === "exclusive")),
      );
    for (const [who, mode, start, length] of steps) {
      if (mode === "close") {
        releaseLocks(file, owners[who]);
        table[who].fill("none");
        continue;
      }
      const end = start + length;
      const isGranted = attempt(() => setLock(file, lockOf(who, mode, start, end), false).next().done) === true;
      expect(isGranted).toBe(!isBlocked(who, mode, start, end));
      if (isGranted) table[who].fill(mode, start, end);
    }
    for (let at = 0; at < 2 * BYTES; at++)
      expect(conflictsWith(file, lockOf(0, "shared", at, at + 1)).length > 0).toBe(isBlocked(0, "shared", at, at + 1));
  });
  fc.assert(property, { seed: 15, numRuns: 300 });
});

test("a wait that could never end is refused", () => {
  const file = newFile();
  for (const who of [0, 1, 2]) setLock(file, lockOf(who, "exclusive", who, who + 1), false).next();
  for (const who of [0, 1])
    expect(setLock(file, lockOf(who, "exclusive", who + 1, who + 2), true).next().done).toBe(false);
  expect(() => setLock(file, lockOf(2, "shared", 0, 1), true).next()).toThrow("deadlock");
});
