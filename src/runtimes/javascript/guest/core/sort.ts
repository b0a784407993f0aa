// A comparison such as `(a, b) => a > b` is a common mistake, and what comes of it depends on the algorithm.
// So short arrays are sorted as V8 sorts them, which lets such a program pass or fail here as it does on Node.

type Compare = (a: unknown, b: unknown) => number;

/** From this length V8 merges runs. The engine's own sort takes over, and agrees for any sound comparison. */
const LONG_ARRAY = 64;

/** Takes the run that the items start with, and then inserts each of the rest by binary search. */
function sortShort(items: unknown[], compare: Compare): unknown[] {
  const isDescending = compare(items[1], items[0]) < 0;
  let sorted = 2;
  while (sorted < items.length && compare(items[sorted], items[sorted - 1]) < 0 === isDescending) sorted++;
  const result = items.slice(0, sorted);
  if (isDescending) result.reverse();
  for (; sorted < items.length; sorted++) {
    const item = items[sorted];
    let low = 0;
    for (let high = sorted; low < high; ) {
      const middle = (low + high) >> 1;
      if (compare(item, result[middle]) < 0) high = middle;
      else low = middle + 1;
    }
    for (let at = sorted; at > low; at--) result[at] = result[at - 1];
    result[low] = item;
  }
  return result;
}

const { sort: engineSort, toSorted: engineToSorted, includes } = Array.prototype;

function sortedCopy(list: unknown, compare: unknown): unknown[] | undefined {
  const isShort = Array.isArray(list) && list.length > 1 && list.length < LONG_ARRAY;
  if (!isShort || typeof compare !== "function" || includes.call(list, undefined)) return undefined;
  const items: unknown[] = [];
  for (let index = 0; index < list.length; index++) items[index] = list[index];
  return sortShort(items, compare as Compare);
}

export const sortMethods = {
  sort(this: unknown[], compare?: Compare): unknown[] {
    const sorted = sortedCopy(this, compare);
    if (!sorted) return engineSort.call(this, compare);
    for (let index = 0; index < sorted.length; index++) this[index] = sorted[index];
    return this;
  },
  toSorted(this: unknown[], compare?: Compare): unknown[] {
    return sortedCopy(this, compare) ?? engineToSorted.call(this, compare);
  },
};
