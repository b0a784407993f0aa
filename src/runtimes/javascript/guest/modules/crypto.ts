import { asBytes } from "../core/bytes.ts";
import { withoutNew } from "../core/callable.ts";
import { defineLazy, defineLazyExports, loadLazy } from "../core/lazy.ts";
import { constants } from "../crypto/constants.ts";
import * as derive from "../crypto/derive.ts";
import { Hash, Hmac, hash } from "../crypto/hash.ts";
import { HASH_NAMES, isBinary } from "../crypto/input.ts";
import { createSecretKey, KeyObject } from "../crypto/keys.ts";
import { getRandomValues, randomBytes, randomFill, randomFillSync, randomInt, randomUUID } from "../crypto/random.ts";
import { standIns } from "../missing/stand-ins.ts";
import { codedError, illegalConstructor } from "../util/validate.ts";
import { defineInterface, guardMembers } from "../web/interface.ts";

const ciphers = (): typeof import("../crypto/ciphers.ts") => loadLazy("crypto/ciphers");
const web = (): typeof import("../crypto/subtle.ts") => loadLazy("crypto/subtle");

const NOT_PROVIDED = "createCipher createDecipher getCipherInfo Certificate X509Certificate";
const FOR_KEY_PAIRS = `checkPrime checkPrimeSync createDiffieHellman createDiffieHellmanGroup createECDH createPrivateKey
  createPublicKey createSign createVerify diffieHellman generateKeyPair generateKeyPairSync generatePrime generatePrimeSync
  getCurves getDiffieHellman privateDecrypt privateEncrypt publicDecrypt publicEncrypt sign verify`;

function timingSafeEqual(...pair: unknown[]): boolean {
  const [first, second] = [0, 1].map((index): Uint8Array => {
    const value = pair[index];
    if (isBinary(value)) return asBytes(value);
    const message = `The "buf${index + 1}" argument must be an instance of ArrayBuffer, Buffer, TypedArray, or DataView.`;
    throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", message);
  }) as [Uint8Array, Uint8Array];
  if (first.length !== second.length) {
    throw codedError(RangeError, "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", "Input buffers must have the same byte length");
  }
  return first.reduce((bits, byte, index): number => bits | (byte ^ (second[index] as number)), 0) === 0;
}

class Crypto {
  constructor() {
    throw illegalConstructor();
  }

  get subtle(): object {
    return web().subtle;
  }

  getRandomValues(array: unknown): unknown {
    return getRandomValues(array);
  }

  randomUUID(): string {
    return randomUUID();
  }
}

defineInterface(Crypto);
guardMembers(Crypto);

const crypto: Record<string, unknown> = {
  createHash: (...args: ConstructorParameters<typeof Hash>): Hash => new Hash(...args),
  createHmac: (...args: ConstructorParameters<typeof Hmac>): Hmac => new Hmac(...args),
  createCipheriv: (name: unknown, key: unknown, iv: unknown, options?: object): object =>
    new (ciphers().Cipheriv)(name, key, iv, options),
  createDecipheriv: (name: unknown, key: unknown, iv: unknown, options?: object): object =>
    new (ciphers().Decipheriv)(name, key, iv, options),
  getCiphers: (): string[] => ciphers().getCiphers(),
  getHashes: (): string[] => [...HASH_NAMES],
  getFips: (): number => 0,
  ...derive,
  createSecretKey,
  getRandomValues,
  hash,
  randomBytes,
  randomFill,
  randomFillSync,
  randomInt,
  randomUUID,
  timingSafeEqual,
  Hash: withoutNew(Hash),
  Hmac: withoutNew(Hmac),
  KeyObject,
  constants,
  ...standIns("crypto", NOT_PROVIDED),
  webcrypto: Object.create(Crypto.prototype),
};

for (const name of ["pseudoRandomBytes", "prng", "rng"])
  Object.defineProperty(crypto, name, { value: randomBytes, writable: true, configurable: true });

defineLazy(crypto, "Cipheriv", (): unknown => withoutNew(ciphers().Cipheriv), true);
defineLazy(crypto, "Decipheriv", (): unknown => withoutNew(ciphers().Decipheriv), true);
defineLazy(crypto, "subtle", (): unknown => web().subtle, true);

defineLazyExports(crypto, "keys/exports", ["DiffieHellman", "DiffieHellmanGroup", "ECDH", "Sign", "Verify"]);

// Many packages import these and never call them.
for (const name of FOR_KEY_PAIRS.split(/\s+/))
  crypto[name] = (...args: unknown[]): unknown => Reflect.get(loadLazy("keys/exports"), name)(...args);

Object.defineProperty(crypto.generateKeyPair, Symbol.for("nodejs.util.promisify.custom"), {
  value: async (type: unknown, options: unknown): Promise<object> =>
    loadLazy("keys/exports").generateKeyPairSync(type, options),
});

export default crypto;
