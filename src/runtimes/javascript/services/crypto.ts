import { bytesToHex } from "@noble/hashes/utils.js";
import type { Task } from "../../../worker/syscalls.ts";
import { cryptBlocks, cryptStream, gcmTag } from "./crypto/aes.ts";
import { hkdf, pbkdf2, scrypt } from "./crypto/derive.ts";
import { type Hasher, type HashName, keyedHasher, plainHasher } from "./crypto/hashes.ts";
import { checkBytes, inSlices } from "./crypto/work.ts";
import { Handles } from "./handles.ts";
import type { ServiceContext } from "./service.ts";

export type { HashName };

type Bytes = Uint8Array;
/** Text stands for its UTF-8. */
export type Input = string | Bytes;

const HASHER_BYTES = 1024;
/** The fuel for starting or finishing a hash or a cipher. */
const SETUP_COST = 200;

/** Results of a size that the guest chooses are written into its own memory. */
export interface CryptoService {
  /** Hashes a whole message in one call. A key makes it an HMAC. */
  hash(name: HashName, key: Bytes | null, parts: Input[], asHex: boolean): Task<Input>;
  openHash(name: HashName, key: Bytes | null): Task<number>;
  updateHash(id: number, parts: Input[] | Input): Task<void>;
  copyHash(id: number): number;
  finishHash(id: number): Bytes;
  /** Finishes a SHAKE with as much output as is wanted. */
  squeezeHash(id: number, output: Bytes): Task<void>;
  pbkdf2(name: HashName, password: Bytes, salt: Bytes, iterations: number, output: Bytes): Task<void>;
  hkdf(name: HashName, key: Bytes, salt: Bytes, info: Bytes, output: Bytes): Task<boolean>;
  scrypt(password: Bytes, salt: Bytes, costs: [N: number, r: number, p: number], output: Bytes): void;
  cryptBlocks(key: Bytes, iv: Bytes | null, decrypts: boolean, data: Bytes): Task<void>;
  cryptStream(mode: "ctr" | "gcm", key: Bytes, iv: Bytes, offset: number, data: Bytes): Task<void>;
  gcmTag(key: Bytes, iv: Bytes, associated: Bytes, ciphertext: Bytes): Task<Bytes>;
}

export default function createCryptoService(context: ServiceContext): CryptoService {
  const hashers = new Handles<Hasher>(context);
  const encoder = new TextEncoder();

  function* start(name: HashName, key: Bytes | null): Task<Hasher> {
    context.charge(SETUP_COST);
    return key ? yield* keyedHasher(context, name, key) : plainHasher(name);
  }

  function* feed(hasher: Hasher, parts: Input[] | Input): Task<void> {
    for (const part of Array.isArray(parts) ? parts : [parts]) {
      context.charge(1);
      const bytes = typeof part === "string" ? encoder.encode(part) : part;
      yield* inSlices(context, bytes, (slice): unknown => hasher.update(slice));
    }
  }

  function take(id: number): Hasher {
    context.charge(SETUP_COST);
    const hasher = hashers.get(id);
    hashers.close(id);
    return hasher;
  }

  function aesKey(key: Bytes): Bytes {
    context.charge(SETUP_COST);
    if (checkBytes(key).length > 32) throw new RangeError("Invalid key length");
    return key;
  }

  return {
    *hash(name, key, parts, asHex): Task<Input> {
      const hasher = yield* start(name, key);
      yield* feed(hasher, parts);
      return asHex ? bytesToHex(hasher.digest()) : hasher.digest();
    },

    *openHash(name, key): Task<number> {
      const hasher = yield* start(name, key);
      return hashers.add(HASHER_BYTES, (): Hasher => hasher);
    },

    updateHash: (id, parts): Task<void> => feed(hashers.get(id), parts),
    copyHash: (id): number => hashers.add(HASHER_BYTES, (): Hasher => hashers.get(id).clone()),
    finishHash: (id): Bytes => take(id).digest(),

    squeezeHash(id, output): Task<void> {
      const hasher = take(id);
      return inSlices(context, output, (slice): unknown => hasher.xofInto?.(slice));
    },

    pbkdf2: (...args): Task<void> => pbkdf2(context, ...args),
    hkdf: (...args): Task<boolean> => hkdf(context, ...args),
    scrypt: (...args): void => scrypt(context, ...args),
    cryptBlocks: (key, ...args): Task<void> => cryptBlocks(context, aesKey(key), ...args),
    cryptStream: (mode, key, ...args): Task<void> => cryptStream(context, mode, aesKey(key), ...args),
    gcmTag: (key, ...args): Task<Bytes> => gcmTag(context, aesKey(key), ...args),
  };
}
