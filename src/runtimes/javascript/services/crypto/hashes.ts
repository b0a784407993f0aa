import { blake2b, blake2s } from "@noble/hashes/blake2.js";
import { hmac } from "@noble/hashes/hmac.js";
import { md5, ripemd160, sha1 } from "@noble/hashes/legacy.js";
import { sha224, sha256, sha384, sha512, sha512_224, sha512_256 } from "@noble/hashes/sha2.js";
import { sha3_224, sha3_256, sha3_384, sha3_512, shake128, shake256 } from "@noble/hashes/sha3.js";
import type { CHash } from "@noble/hashes/utils.js";
import type { Task } from "../../../../worker/syscalls.ts";
import type { ServiceContext } from "../service.ts";
import { checkBytes, inSlices } from "./work.ts";

const HASHES = {
  blake2b512: blake2b,
  blake2s256: blake2s,
  md5,
  ripemd160,
  sha1,
  sha224,
  sha256,
  "sha3-224": sha3_224,
  "sha3-256": sha3_256,
  "sha3-384": sha3_384,
  "sha3-512": sha3_512,
  sha384,
  sha512,
  "sha512-224": sha512_224,
  "sha512-256": sha512_256,
  shake128,
  shake256,
};

export type HashName = keyof typeof HASHES;

export interface Hasher {
  update(bytes: Uint8Array): Hasher;
  digest(): Uint8Array;
  digestInto(output: Uint8Array): void;
  clone(): Hasher;
  /** Like `clone`, without allocating. */
  _cloneInto(target?: Hasher): Hasher;
  readonly outputLen: number;
  /** Only on those whose output has no fixed length. */
  xofInto?(output: Uint8Array): unknown;
}

export function hashNamed(name: HashName): CHash {
  if (!Object.hasOwn(HASHES, name)) throw new TypeError("No such hash");
  return HASHES[name] as CHash;
}

export function plainHasher(name: HashName): Hasher {
  return hashNamed(name).create();
}

export function* keyedHasher(context: ServiceContext, name: HashName, key: Uint8Array): Task<Hasher> {
  const hash = hashNamed(name);
  if (checkBytes(key).length <= hash.blockLen) return hmac.create(hash, key);
  // HMAC hashes a long key first. Doing that here lets it be billed and interrupted.
  const shortener = plainHasher(name);
  yield* inSlices(context, key, (slice): unknown => shortener.update(slice));
  return hmac.create(hash, shortener.digest());
}
