import fc from "fast-check";
import { expect, test } from "vitest";
import { differences, entries, get, type OrderedMap, put, remove } from "../../src/fs/ordered-map.ts";

const edits = fc.array(fc.tuple(fc.nat(80), fc.option(fc.nat(3))), { maxLength: 200, size: "max" });

function edited(start: OrderedMap<number, number>, changes: [number, number | null][]) {
  return changes.reduce((map, [key, value]) => (value === null ? remove(map, key) : put(map, key, value)), start);
}

function checkedHeight(map: OrderedMap<number, number>): number {
  if (!map) return 0;
  const [left, right] = [checkedHeight(map.left), checkedHeight(map.right)];
  expect(Math.abs(left - right)).toBeLessThanOrEqual(1);
  return Math.max(left, right) + 1;
}

test("holds what a Map would, in order and balanced", () => {
  const property = fc.property(edits, (changes) => {
    const map = edited(undefined, changes);
    const expected = [...new Map(changes)].filter(([, value]) => value !== null).sort(([a], [b]) => a - b);
    expect(entries(map)).toEqual(expected);
    expect(checkedHeight(map)).toBe(map?.height ?? 0);
  });
  fc.assert(property, { seed: 1 });
}, 60_000);

test("finds exactly the differences, between related and unrelated maps", () => {
  const property = fc.property(edits, edits, fc.boolean(), (first, second, related) => {
    const old = edited(undefined, first);
    const next = related ? edited(old, second.slice(0, 5)) : edited(undefined, second);
    const all = Array.from({ length: 81 }, (_, key) => ({ key, before: get(old, key), after: get(next, key) }));
    expect(differences(old, next)).toEqual(all.filter(({ before, after }) => before !== after));
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
}, 60_000);

test("a diff does not enter shared subtrees", () => {
  let map: OrderedMap<number, number>;
  for (let key = 0; key < 20_000; key++) map = put(map, key, key);
  let reads = 0;
  const watch = (node: typeof map): typeof map =>
    node && {
      ...node,
      left: watch(node.left),
      right: watch(node.right),
      get key() {
        reads++;
        return node.key;
      },
    };
  const watched = watch(map);
  expect(differences(watched, remove(watched, 12_345))).toEqual([{ key: 12_345, before: 12_345, after: undefined }]);
  expect(reads).toBeLessThan(200);
});
