const { propertyIsEnumerable: isEnumerable } = Object.prototype;

/** The engine can only list an array's names along with every index, which for a huge array would exhaust memory. */
const MAX_LISTED_LENGTH = 100_000;

export const isIndex = (key: PropertyKey | undefined): boolean =>
  typeof key === "string" && `${Number(key) >>> 0}` === key && key !== "4294967295";

function symbolsOf(value: object, hidden: boolean): symbol[] {
  const symbols = Object.getOwnPropertySymbols(value);
  if (hidden || symbols.length === 0) return symbols;
  return symbols.filter((symbol: symbol): boolean => isEnumerable.call(value, symbol));
}

export function ownKeys(value: object, hidden: boolean): PropertyKey[] {
  const names: PropertyKey[] = hidden ? Object.getOwnPropertyNames(value) : Object.keys(value);
  const symbols = symbolsOf(value, hidden);
  return symbols.length > 0 ? names.concat(symbols) : names;
}

export function withoutIndexes(keys: PropertyKey[]): PropertyKey[] {
  let start = keys.length;
  while (start > 0 && !isIndex(keys[start - 1])) start--;
  return keys.slice(start);
}

/** The keys of an array, other than its indexes. */
export function namedKeys(value: ArrayLike<unknown>, hidden: boolean): PropertyKey[] {
  return value.length > MAX_LISTED_LENGTH ? symbolsOf(value, hidden) : withoutIndexes(ownKeys(value, hidden));
}
