import type { Bytes } from "./backends/backend.ts";
import { type Hash, hashOf } from "./hash.ts";
import type { StoredObject } from "./objects/encode-tree.ts";
import { DATA } from "./objects/format.ts";

// Objects are stored many to a record, since reading or writing a record costs far more than its bytes do.

const PACK_BYTES = 4 * 2 ** 20;
/** Below this a pack takes both data and structure, and collecting joins it with others. */
export const SMALL_PACK_BYTES = 256 * 2 ** 10;
const LENGTH_BYTES = 4;

export type Slot = readonly [hash: Hash, offset: number, length: number];

/** What an index says of one pack. Objects that are no longer needed may be left out. */
export interface PackIndex {
  readonly pack: Hash;
  readonly size: number;
  readonly objects: readonly Slot[];
}

export const bytesIn = (objects: readonly Slot[]): number =>
  objects.reduce((sum, [, , length]) => sum + LENGTH_BYTES + length, 0);

async function join(objects: readonly StoredObject[], size: number): Promise<[PackIndex, Bytes]> {
  const bytes = new Uint8Array(size);
  const view = new DataView(bytes.buffer);
  let end = 0;
  const slots = objects.map(([hash, object]): Slot => {
    view.setUint32(end, object.length, true);
    bytes.set(object, end + LENGTH_BYTES);
    end += LENGTH_BYTES + object.length;
    return [hash, end - object.length, object.length];
  });
  return [{ pack: await hashOf(bytes), size, objects: slots }, bytes];
}

export async function* packsOf(
  objects: Iterable<StoredObject> | AsyncIterable<StoredObject[]>,
): AsyncGenerator<[PackIndex, Bytes]> {
  let [waiting, size] = [[] as StoredObject[], 0];
  for await (const batch of Symbol.iterator in objects ? [objects] : objects) {
    for (const object of batch) {
      // Collecting reads only structure, and should not have to read past data for it.
      const changesKind = (object[1][0] === DATA) !== (waiting.at(-1)?.[1][0] === DATA);
      if (size >= (changesKind ? SMALL_PACK_BYTES : PACK_BYTES)) {
        yield await join(waiting, size);
        [waiting, size] = [[], 0];
      }
      waiting.push(object);
      size += LENGTH_BYTES + object[1].length;
    }
  }
  if (size > 0) yield await join(waiting, size);
}

/** Works out what a lost index said. A damaged object gets a hash that nothing refers to. */
export async function indexOfPack(pack: Hash, bytes: Bytes): Promise<PackIndex> {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const slots: Promise<Slot>[] = [];
  for (let end = 0; end + LENGTH_BYTES < bytes.length; ) {
    const [offset, length] = [end + LENGTH_BYTES, view.getUint32(end, true)];
    end = offset + length;
    if (length === 0 || end > bytes.length) break;
    slots.push(hashOf(bytes.subarray(offset, end)).then((hash) => [hash, offset, length]));
  }
  return { pack, size: bytes.length, objects: await Promise.all(slots) };
}
