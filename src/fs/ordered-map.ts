// A persistent AVL tree. Keys are compared and never hashed, so a guest cannot choose names that collide.

type Key = string | number;

interface MapNode<K extends Key, V> {
  readonly key: K;
  readonly value: V;
  readonly left: OrderedMap<K, V>;
  readonly right: OrderedMap<K, V>;
  readonly height: number;
}

/** The empty map is `undefined`. Values must not be. */
export type OrderedMap<K extends Key, V> = MapNode<K, V> | undefined;

export interface Difference<K, V> {
  readonly key: K;
  readonly before: V | undefined;
  readonly after: V | undefined;
}

function heightOf<K extends Key, V>(map: OrderedMap<K, V>): number {
  return map ? map.height : 0;
}

function join<K extends Key, V>(
  left: OrderedMap<K, V>,
  { key, value }: { key: K; value: V },
  right: OrderedMap<K, V>,
): MapNode<K, V> {
  return { key, value, left, right, height: Math.max(heightOf(left), heightOf(right)) + 1 };
}

function balance<K extends Key, V>(left: OrderedMap<K, V>, top: MapNode<K, V>, right: OrderedMap<K, V>): MapNode<K, V> {
  if (left && left.height > heightOf(right) + 1) {
    const inner = left.right;
    if (!inner || inner.height <= heightOf(left.left)) return join(left.left, left, join(inner, top, right));
    return join(join(left.left, left, inner.left), inner, join(inner.right, top, right));
  }
  if (right && right.height > heightOf(left) + 1) {
    const inner = right.left;
    if (!inner || inner.height <= heightOf(right.right)) return join(join(left, top, inner), right, right.right);
    return join(join(left, top, inner.left), inner, join(inner.right, right, right.right));
  }
  return join(left, top, right);
}

export function get<K extends Key, V>(map: OrderedMap<K, V>, key: K): V | undefined {
  let node = map;
  while (node && node.key !== key) node = key < node.key ? node.left : node.right;
  return node?.value;
}

export function put<K extends Key, V>(map: OrderedMap<K, V>, key: K, value: V): OrderedMap<K, V> {
  if (!map || map.key === key) return join(map?.left, { key, value }, map?.right);
  if (key < map.key) return balance(put(map.left, key, value), map, map.right);
  return balance(map.left, map, put(map.right, key, value));
}

export function remove<K extends Key, V>(map: OrderedMap<K, V>, key: K): OrderedMap<K, V> {
  if (!map) return undefined;
  if (key < map.key) return balance(remove(map.left, key), map, map.right);
  if (key > map.key) return balance(map.left, map, remove(map.right, key));
  if (!map.right) return map.left;
  let next = map.right;
  while (next.left) next = next.left;
  return balance(map.left, next, remove(map.right, next.key));
}

export function lastKey<K extends Key, V>(map: OrderedMap<K, V>): K | undefined {
  let node = map;
  while (node?.right) node = node.right;
  return node?.key;
}

/** The first entry whose key is greater. */
export function entryAfter<K extends Key, V>(map: OrderedMap<K, V>, key: K): { key: K; value: V } | undefined {
  let found: OrderedMap<K, V>;
  for (let node = map; node; node = key < node.key ? node.left : node.right) if (key < node.key) found = node;
  return found;
}

/** In key order. */
export function entries<K extends Key, V>(map: OrderedMap<K, V>, into: [K, V][] = []): [K, V][] {
  for (let node = map; node; node = node.right) {
    entries(node.left, into);
    into.push([node.key, node.value]);
  }
  return into;
}

/** An in-order walk that can pass over a whole subtree. */
class Cursor<K extends Key, V> {
  /** Comes before every waiting node. */
  subtree: OrderedMap<K, V>;
  readonly waiting: MapNode<K, V>[] = [];

  constructor(map: OrderedMap<K, V>) {
    this.subtree = map;
  }

  descend(): void {
    if (this.subtree) this.waiting.push(this.subtree);
    this.subtree = this.subtree?.left;
  }

  take(): V | undefined {
    const node = this.waiting.pop();
    this.subtree = node?.right;
    return node?.value;
  }
}

/** The keys whose values are not identical, in order. Subtrees that the maps share are not entered. */
export function differences<K extends Key, V>(first: OrderedMap<K, V>, second: OrderedMap<K, V>): Difference<K, V>[] {
  const found: Difference<K, V>[] = [];
  const old = new Cursor(first);
  const next = new Cursor(second);
  for (;;) {
    while (old.subtree !== next.subtree) (heightOf(old.subtree) > heightOf(next.subtree) ? old : next).descend();
    old.subtree = next.subtree = undefined;
    const oldKey = old.waiting.at(-1)?.key;
    const nextKey = next.waiting.at(-1)?.key;
    const key = oldKey === undefined || (nextKey !== undefined && nextKey < oldKey) ? nextKey : oldKey;
    if (key === undefined) return found;
    const before = key === oldKey ? old.take() : undefined;
    const after = key === nextKey ? next.take() : undefined;
    if (before !== after) found.push({ key, before, after });
  }
}
