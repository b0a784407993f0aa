import { asBytes } from "../core/bytes.ts";
import { notProvided } from "../core/errors.ts";
import { defineLazy, loadLazy } from "../core/lazy.ts";
import * as derive from "../crypto/derive.ts";
import { Hash, Hmac, hash } from "../crypto/hash.ts";
import { HASH_NAMES, isBinary, nativeError } from "../crypto/input.ts";
import { createSecretKey, KeyObject } from "../crypto/keys.ts";
import { getRandomValues, randomBytes, randomFill, randomFillSync, randomInt, randomUUID } from "../crypto/random.ts";

const ciphers = (): typeof import("../crypto/ciphers.ts") => loadLazy("crypto/ciphers");
const web = (): typeof import("../crypto/subtle.ts") => loadLazy("crypto/subtle");

const NOT_PROVIDED = `checkPrime checkPrimeSync createCipher createDecipher createDiffieHellman createDiffieHellmanGroup
createECDH createPrivateKey createPublicKey createSign createVerify diffieHellman generateKeyPair generateKeyPairSync
generatePrime generatePrimeSync getCipherInfo getCurves getDiffieHellman privateDecrypt privateEncrypt publicDecrypt
publicEncrypt sign verify Certificate DiffieHellman ECDH Sign Verify X509Certificate`;

function timingSafeEqual(...pair: unknown[]): boolean {
  const [first, second] = [0, 1].map((index): Uint8Array => {
    const value = pair[index];
    if (isBinary(value)) return asBytes(value);
    const message = `The "buf${index + 1}" argument must be an instance of ArrayBuffer, Buffer, TypedArray, or DataView.`;
    throw nativeError(TypeError, "ERR_INVALID_ARG_TYPE", message);
  }) as [Uint8Array, Uint8Array];
  if (first.length !== second.length) {
    throw nativeError(
      RangeError,
      "ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH",
      "Input buffers must have the same byte length",
    );
  }
  return first.reduce((bits, byte, index): number => bits | (byte ^ (second[index] as number)), 0) === 0;
}

class Crypto {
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
  Hash,
  Hmac,
  KeyObject,
  constants: {},
  webcrypto: new Crypto(),
};

defineLazy(crypto, "Cipheriv", (): unknown => ciphers().Cipheriv, true);
defineLazy(crypto, "Decipheriv", (): unknown => ciphers().Decipheriv, true);
defineLazy(crypto, "subtle", (): unknown => web().subtle, true);

for (const name of NOT_PROVIDED.split(/\s/)) {
  crypto[name] = function missing(): never {
    throw notProvided(`crypto.${name}`);
  };
}

export default crypto;
