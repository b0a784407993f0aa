// Node's ciphers answer each update at once, so these work on a part of a message, in place, and keep no state.
import { ghash } from "@noble/ciphers/_polyval.js";
import { cbc, ecb } from "@noble/ciphers/aes.js";
import type { Task } from "../../../../worker/syscalls.ts";
import type { ServiceContext } from "../service.ts";
import { checkBytes, checkCount, inSlices } from "./work.ts";

const BLOCK = 16;
const UNPADDED = { disablePadding: true };

const copy = (bytes: Uint8Array): Uint8Array => new Uint8Array(checkBytes(bytes));
const encryptBlocks = (key: Uint8Array, blocks: Uint8Array): Uint8Array => ecb(copy(key), UNPADDED).encrypt(blocks);

/** CBC, which leaves the next IV in `iv`, or ECB given none. */
export function* cryptBlocks(
  context: ServiceContext,
  key: Uint8Array,
  iv: Uint8Array | null,
  decrypts: boolean,
  data: Uint8Array,
): Task<void> {
  yield* inSlices(context, data, (slice): void => {
    const input = copy(slice);
    const cipher = iv ? cbc(copy(key), copy(iv), UNPADDED) : ecb(copy(key), UNPADDED);
    slice.set(decrypts ? cipher.decrypt(input) : cipher.encrypt(input));
    iv?.set((decrypts ? input : slice).subarray(-BLOCK));
  });
}

/** Adds to the big-endian number in the last `width` bytes, which wraps around. */
function advance(counter: Uint8Array, width: number, steps: number): void {
  for (let index = BLOCK - 1, carry = steps; index >= BLOCK - width && carry > 0; index--) {
    const sum = (counter[index] as number) + carry;
    counter[index] = sum % 256;
    carry = Math.floor(sum / 256);
  }
}

function applyKeystream(key: Uint8Array, first: Uint8Array, width: number, offset: number, data: Uint8Array): void {
  const counter = copy(first);
  advance(counter, width, Math.floor(offset / BLOCK));
  const skip = offset % BLOCK;
  const counters = new Uint8Array(Math.ceil((skip + data.length) / BLOCK) * BLOCK);
  for (let at = 0; at < counters.length; at += BLOCK) {
    counters.set(counter, at);
    advance(counter, width, 1);
  }
  const keystream = encryptBlocks(key, counters);
  for (let index = 0; index < data.length; index++) (data[index] as number) ^= keystream[skip + index] as number;
}

/** GHASH of two parts, each padded to whole blocks, and of their lengths in bits. */
function* authenticate(
  context: ServiceContext,
  key: Uint8Array,
  first: Uint8Array,
  second: Uint8Array,
): Task<Uint8Array> {
  const hasher = ghash.create(encryptBlocks(key, new Uint8Array(BLOCK)), first.length + second.length);
  const lengths = new DataView(new ArrayBuffer(BLOCK));
  for (const [index, part] of [first, second].entries()) {
    yield* inSlices(context, part, (slice): unknown => hasher.update(copy(slice)));
    lengths.setBigUint64(index * 8, BigInt(part.length * 8));
  }
  return hasher.update(new Uint8Array(lengths.buffer)).digest();
}

function* firstGcmCounter(context: ServiceContext, key: Uint8Array, iv: Uint8Array): Task<Uint8Array> {
  if (checkBytes(iv).length === 12) return Uint8Array.of(...iv, 0, 0, 0, 1);
  return yield* authenticate(context, key, new Uint8Array(), iv);
}

/** Encrypts or decrypts the part of a message that starts at `offset`. */
export function* cryptStream(
  context: ServiceContext,
  mode: "ctr" | "gcm",
  key: Uint8Array,
  iv: Uint8Array,
  offset: number,
  data: Uint8Array,
): Task<void> {
  const first = mode === "gcm" ? yield* firstGcmCounter(context, key, iv) : iv;
  // GCM keeps its first block of keystream for the tag.
  const [width, base] = mode === "gcm" ? [4, checkCount(offset) + BLOCK] : [BLOCK, checkCount(offset)];
  yield* inSlices(context, data, (slice, start): void => applyKeystream(key, first, width, base + start, slice));
}

export function* gcmTag(
  context: ServiceContext,
  key: Uint8Array,
  iv: Uint8Array,
  associated: Uint8Array,
  ciphertext: Uint8Array,
): Task<Uint8Array> {
  const tag = yield* authenticate(context, key, checkBytes(associated), checkBytes(ciphertext));
  applyKeystream(key, yield* firstGcmCounter(context, key, iv), 4, 0, tag);
  return tag;
}
