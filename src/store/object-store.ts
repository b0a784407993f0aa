import { SandboxError } from "../errors.ts";
import type { Backend, Bytes, Step } from "./backends/backend.ts";
import { type Hash, hashOf } from "./hash.ts";
import type { ReadObjects } from "./objects/decode-tree.ts";
import type { Holdings, StoredObject } from "./objects/encode-tree.ts";
import { bytesIn, indexOfPack, type PackIndex, packsOf, SMALL_PACK_BYTES } from "./pack.ts";
import { fromJson, hashIn, seal, toJson, unseal } from "./records.ts";

export const STATE = "state";

/** The record that says which indexes count. Replacing it is what makes a change to the objects happen. */
interface State {
  readonly indexes: readonly Hash[];
  readonly hasHoles: boolean;
  /** At the last collection, and since. */
  readonly liveBytes: number;
  readonly addedBytes: number;
}

const NO_STATE: State = { indexes: [], hasHoles: false, liveBytes: 0, addedBytes: 0 };
const MAX_INDEXES = 256;
const MIN_GARBAGE_BYTES = 8 * 2 ** 20;
/** A routine collection rewrites a pack once less than this share of it is needed. */
const WORTH_KEEPING = 2 / 3;

export const isFull = (error: unknown): boolean => error instanceof SandboxError && error.code === "quota";

/** A store's objects by hash. It must be used under the store's lock, after `refresh`. */
export class ObjectStore implements Holdings {
  readonly #backend: Backend;
  #state = NO_STATE;
  #places = new Map<Hash, readonly [pack: Hash, offset: number, length: number]>();
  #sizes = new Map<Hash, number>();
  /** True while the stored indexes say something else than `#places` does. */
  #isUnsaved = false;

  constructor(backend: Backend) {
    this.#backend = backend;
  }

  get hasHoles(): boolean {
    return this.#state.hasHoles || this.#isUnsaved;
  }

  get wantsCollecting(): boolean {
    const { indexes, liveBytes, addedBytes } = this.#state;
    return indexes.length > MAX_INDEXES || addedBytes > Math.max(MIN_GARBAGE_BYTES, liveBytes);
  }

  has(hash: Hash): boolean {
    return this.#places.has(hash);
  }

  /** Catches up with what other tabs or processes have done. */
  async refresh(record: Bytes | undefined): Promise<void> {
    const state = unseal<State>(record);
    const known = this.#state.indexes;
    const goesOn = state && !this.#isUnsaved && known.every((hash, at) => state.indexes[at] === hash);
    if (!goesOn) this.#forget();
    const fresh = state?.indexes.slice(goesOn ? known.length : 0) ?? [];
    const records = fresh.length > 0 ? await this.#backend.get(fresh.map((hash) => `indexes/${hash}`)) : [];
    const hashes = await Promise.all(records.map((bytes) => bytes && hashOf(bytes)));
    if (!state || fresh.some((hash, at) => hash !== hashes[at])) return this.#rebuild();
    for (const bytes of records) this.#note(fromJson(bytes as Bytes));
    this.#state = state;
  }

  /** Reads each pack once, for as long as the function is kept. What it finds damaged is forgotten. */
  reader(): ReadObjects {
    const packs = new Map<Hash, Promise<{ bytes: Bytes | undefined; isSound: boolean }>>();
    const fetch = async (pack: Hash): Promise<{ bytes: Bytes | undefined; isSound: boolean }> => {
      const [bytes] = await this.#backend.get([`packs/${pack}`]);
      return { bytes, isSound: bytes !== undefined && (await hashOf(bytes)) === pack };
    };
    return async (hashes) => {
      const places = hashes.map((hash) => this.#places.get(hash));
      const wanted = [...new Set(places.flatMap((place) => place?.[0] ?? []))];
      for (const pack of wanted) if (!packs.has(pack)) packs.set(pack, fetch(pack));
      const found = new Map(await Promise.all(wanted.map(async (pack) => [pack, await packs.get(pack)] as const)));
      const objects: (Bytes | undefined)[] = [];
      for (const [at, place] of places.entries()) {
        const pack = place && found.get(place[0]);
        const object = place && pack?.bytes?.subarray(place[1], place[1] + place[2]);
        const isSound = object && (pack?.isSound || (await hashOf(object)) === hashes[at]);
        if (!isSound && this.#places.delete(hashes[at] as Hash)) this.#isUnsaved = true;
        objects.push(isSound ? object : undefined);
      }
      return objects;
    };
  }

  /** Stores what was found damaged as missing, so that saving the same files again mends it. */
  async recordDamage(): Promise<void> {
    if (this.#isUnsaved) await this.#commit([], this.#indexes(), { ...this.#state, indexes: [], hasHoles: true }, []);
  }

  /** Adds the objects, and only then takes the steps that refer to them. */
  async add(objects: Iterable<StoredObject>, then: readonly Step[]): Promise<void> {
    await this.recordDamage();
    await this.#commit(objects, [], this.#state, then);
  }

  /** Drops all but these objects. With `isThorough`, not a byte of the others stays behind. */
  async keepOnly(live: ReadonlySet<Hash>, isThorough: boolean): Promise<void> {
    const needed = this.#indexes(live);
    const small = needed.filter(({ size }) => size < SMALL_PACK_BYTES).length;
    const stays = ({ size, objects }: PackIndex): boolean =>
      bytesIn(objects) >= size * (isThorough ? 1 : WORTH_KEEPING) && (size >= SMALL_PACK_BYTES || small === 1);
    const liveBytes = needed.reduce((sum, { objects }) => sum + bytesIn(objects), 0);
    const state = {
      indexes: [],
      hasHoles: [...live].some((hash) => !this.has(hash)),
      liveBytes,
      addedBytes: -liveBytes,
    };
    try {
      await this.#commit(this.#contentsOf(needed.filter((index) => !stays(index))), needed.filter(stays), state, []);
    } catch (error) {
      if (!isFull(error)) throw error;
      // With no room even for an index, whole packs go first. Without the state, the indexes are worked out anew.
      await this.#backend.write([new Map([[STATE, null]])]);
      await this.#sweep(new Set(needed.map(({ pack }) => pack)));
      return this.#rebuild();
    }
    await this.#sweep(new Set([...this.#sizes.keys(), ...this.#state.indexes]));
  }

  async *#contentsOf(indexes: readonly PackIndex[]): AsyncGenerator<StoredObject[]> {
    for (const { objects } of indexes) {
      const found = await this.reader()(objects.map(([hash]) => hash));
      yield objects.flatMap(([hash], at): StoredObject[] => (found[at] ? [[hash, found[at] as Bytes]] : []));
    }
  }

  /** Writes packs and one index, which with `kept` and the indexes of `base` is then all that counts. */
  async #commit(
    objects: Parameters<typeof packsOf>[0],
    kept: PackIndex[],
    base: State,
    then: readonly Step[],
  ): Promise<void> {
    const added: PackIndex[] = [];
    let last: Step = new Map();
    try {
      for await (const [index, bytes] of packsOf(objects)) {
        if (last.size > 0) await this.#backend.write([last]);
        added.push(index);
        last = new Map([[`packs/${index.pack}`, bytes]]);
      }
    } catch (error) {
      const unused = added.filter(({ pack }) => !this.#sizes.has(pack));
      await this.#backend.write([new Map(unused.map(({ pack }) => [`packs/${pack}`, null]))]).catch(() => {});
      throw error;
    }
    if (added.length === 0 && base === this.#state) return then.length > 0 ? this.#backend.write(then) : undefined;
    const index = toJson([...kept, ...added]);
    const hash = await hashOf(index);
    const addedBytes = Math.max(0, base.addedBytes + added.reduce((sum, { size }) => sum + size, 0));
    const state = {
      ...base,
      indexes: [...base.indexes, hash],
      addedBytes,
      hasHoles: base.hasHoles || (this.#isUnsaved && added.length > 0),
    };
    await this.#backend.write([
      new Map([...last, [`indexes/${hash}`, index]]),
      new Map([[STATE, seal(state)]]),
      ...then,
    ]);
    if (base.indexes.length === 0) this.#forget();
    this.#note([...kept, ...added]);
    this.#state = state;
  }

  async #sweep(kept: ReadonlySet<Hash>): Promise<void> {
    const names = [...(await this.#backend.list("packs")), ...(await this.#backend.list("indexes"))];
    await this.#backend.write([new Map(names.filter((name) => !kept.has(hashIn(name))).map((name) => [name, null]))]);
  }

  /** Packs describe themselves, so losing the state or an index loses nothing. */
  async #rebuild(): Promise<void> {
    this.#forget();
    for (const name of await this.#backend.list("packs")) {
      const [bytes] = await this.#backend.get([name]);
      if (bytes) this.#note([await indexOfPack(hashIn(name), bytes)]);
      this.#isUnsaved = true;
    }
  }

  #indexes(only?: ReadonlySet<Hash>): PackIndex[] {
    const indexes = new Map<Hash, PackIndex & { objects: PackIndex["objects"][number][] }>();
    for (const [hash, [pack, offset, length]] of this.#places) {
      if (only && !only.has(hash)) continue;
      if (!indexes.has(pack)) indexes.set(pack, { pack, size: this.#sizes.get(pack) ?? 0, objects: [] });
      indexes.get(pack)?.objects.push([hash, offset, length]);
    }
    return [...indexes.values()];
  }

  #note(indexes: readonly PackIndex[]): void {
    for (const { pack, size, objects } of indexes) {
      this.#sizes.set(pack, size);
      for (const [hash, offset, length] of objects) this.#places.set(hash, [pack, offset, length]);
    }
  }

  #forget(): void {
    [this.#state, this.#places, this.#sizes, this.#isUnsaved] = [NO_STATE, new Map(), new Map(), false];
  }
}
