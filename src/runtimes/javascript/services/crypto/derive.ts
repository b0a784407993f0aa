// The library's PBKDF2 and HKDF cannot pause, so their short loops are here, on its HMAC.
import { scrypt as nobleScrypt } from "@noble/hashes/scrypt.js";
import type { Task } from "../../../../worker/syscalls.ts";
import type { ServiceContext } from "../service.ts";
import { type HashName, keyedHasher } from "./hashes.ts";
import { checkBytes, checkCount, inSlices } from "./work.ts";

/** The fuel for one HMAC of one block. */
const ROUND_COST = 128;
const ROUNDS_A_TURN = 512;
/** N·r·p. Scrypt reports progress a fixed number of times, so this bounds the time between checks of the limits. */
const MAX_SCRYPT_WORK = 2 ** 28;

export function* pbkdf2(
  context: ServiceContext,
  name: HashName,
  password: Uint8Array,
  salt: Uint8Array,
  iterations: number,
  output: Uint8Array,
): Task<void> {
  const keyed = yield* keyedHasher(context, name, password);
  const salted = keyed.clone();
  yield* inSlices(context, salt, (slice): unknown => salted.update(slice));
  const counter = new DataView(new ArrayBuffer(4));
  const scratch = keyed.clone();
  const [link, block] = [new Uint8Array(keyed.outputLen), new Uint8Array(keyed.outputLen)];
  let rounds = 0;
  for (let filled = 0; filled < checkBytes(output).length; filled += block.length) {
    counter.setUint32(0, counter.getUint32(0) + 1);
    block.fill(0);
    for (let round = 0; round === 0 || round < iterations; round++) {
      if (round === 0) salted._cloneInto(scratch).update(new Uint8Array(counter.buffer)).digestInto(link);
      else keyed._cloneInto(scratch).update(link).digestInto(link);
      for (let index = 0; index < link.length; index++) (block[index] as number) ^= link[index] as number;
      context.charge(ROUND_COST);
      if (++rounds % ROUNDS_A_TURN === 0) yield;
    }
    output.set(block.subarray(0, output.length - filled), filled);
  }
}

/** False when more output is asked for than HKDF can give. */
export function* hkdf(
  context: ServiceContext,
  name: HashName,
  key: Uint8Array,
  salt: Uint8Array,
  info: Uint8Array,
  output: Uint8Array,
): Task<boolean> {
  const extractor = yield* keyedHasher(context, name, salt);
  yield* inSlices(context, key, (slice): unknown => extractor.update(slice));
  const secret = extractor.digest();
  if (checkBytes(output).length > 255 * secret.length) return false;
  const keyed = yield* keyedHasher(context, name, secret);
  let block: Uint8Array = new Uint8Array();
  for (let filled = 0, counter = 1; filled < output.length; filled += block.length, counter++) {
    const next = keyed.clone().update(block);
    yield* inSlices(context, info, (slice): unknown => next.update(slice));
    block = next.update(Uint8Array.of(counter)).digest();
    context.charge(ROUND_COST);
    output.set(block.subarray(0, output.length - filled), filled);
  }
  return true;
}

export function scrypt(
  context: ServiceContext,
  password: Uint8Array,
  salt: Uint8Array,
  [N, r, p]: [number, number, number],
  output: Uint8Array,
): void {
  const work = checkCount(N) * checkCount(r) * checkCount(p);
  const mixedBytes = 128 * r * p;
  // The steps before and after the mixing cannot be interrupted at all.
  const unchecked = checkBytes(password).length + checkBytes(salt).length + checkBytes(output).length + mixedBytes;
  if (work > MAX_SCRYPT_WORK || unchecked > 1 << 20)
    throw new RangeError("Invalid scrypt params: too large for this sandbox");
  if (output.length === 0) return;
  const maxmem = 128 * r * (N + p + 2);
  const release = context.hold(maxmem);
  try {
    context.charge(unchecked);
    let billed = 0;
    const onProgress = (share: number): void => {
      const due = Math.floor(share * work * ROUND_COST);
      context.charge(due - billed);
      billed = due;
    };
    output.set(nobleScrypt(password, salt, { N, r, p, dkLen: output.length, maxmem, onProgress }));
  } finally {
    release();
  }
}
