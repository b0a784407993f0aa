import type { Task } from "../../worker/syscalls.ts";
import type { Tool } from "./tool.ts";

const SLICE = 4096;

/** Where two runs have been merged up to. */
interface Progress {
  left: number;
  right: number;
}

type Compare<Item> = (left: Item, right: Item) => number;

function mergeSlice<Item>(
  from: Item[],
  to: Item[],
  progress: Progress,
  middle: number,
  end: number,
  compare: Compare<Item>,
): number {
  let { left, right } = progress;
  const first = left + right - middle;
  const last = Math.min(end, first + SLICE);
  for (let at = first; at < last; at++) {
    const takesLeft = left < middle && (right === end || compare(from[left] as Item, from[right] as Item) <= 0);
    to[at] = from[takesLeft ? left++ : right++] as Item;
  }
  progress.left = left;
  progress.right = right;
  return last - first;
}

/** A stable sort that pauses, unlike the host's, and makes the same comparisons on every host. It may reuse `items`. */
export function* mergeSort<Item>(
  tool: Tool,
  items: Item[],
  compare: Compare<Item>,
  unitsPerComparison = 40,
): Task<Item[]> {
  const { length } = items;
  tool.ensureRoom(8 * length);
  let [from, to] = [items, items.slice()];
  const progress: Progress = { left: 0, right: 0 };
  for (let width = 1; width < length; width *= 2) {
    for (let start = 0; start < length; start += 2 * width) {
      const middle = Math.min(start + width, length);
      const end = Math.min(middle + width, length);
      progress.left = start;
      progress.right = middle;
      while (progress.left < middle || progress.right < end)
        if (tool.spend(unitsPerComparison * mergeSlice(from, to, progress, middle, end, compare))) yield* tool.pause();
    }
    [from, to] = [to, from];
  }
  return from;
}
