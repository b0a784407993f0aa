import * as rsa from "micro-rsa-dsa-dh/rsa.js";
import { type HashName, hashNamed } from "../crypto/hashes.ts";

type Bytes = Uint8Array;

/** The exponent is the private one for signing and decrypting. */
export interface RsaKey {
  readonly n: bigint;
  readonly exponent: bigint;
}

/** Without a salt's length, a signature is padded by PKCS #1 v1.5. One of -1 is any that fits, for verifying. */
export interface SignatureScheme {
  readonly hash: HashName;
  readonly saltLength?: number;
  readonly maskHash?: HashName | undefined;
}

/** Without a hash, a message is padded by PKCS #1 v1.5. */
export interface CipherScheme {
  readonly hash?: HashName;
  readonly label?: Bytes;
}

export const bitsOf = (value: bigint): number => value.toString(2).length;
const pairOf = ({ n, exponent }: RsaKey): { n: bigint; e: bigint; d: bigint } => ({ n, e: exponent, d: exponent });

function signerOf({ hash, saltLength, maskHash = hash }: SignatureScheme): typeof rsa.PKCS1_SHA256 {
  if (saltLength !== undefined) return rsa.PSS(hashNamed(hash), rsa.mgf1(hashNamed(maskHash)), saltLength);
  const signer = Reflect.get(rsa, `PKCS1_${hash.toUpperCase().replace("-", "_")}`);
  if (signer) return signer;
  throw Object.assign(new Error(`An RSA signature with ${hash} is not available in this sandbox`), {
    code: "ERR_NOT_PROVIDED",
  });
}

export const sign = (key: RsaKey, scheme: SignatureScheme, message: Bytes): Bytes =>
  signerOf(scheme).sign(pairOf(key), message);

export const verify = (key: RsaKey, scheme: SignatureScheme, message: Bytes, signature: Bytes): boolean =>
  signerOf(scheme).verify(pairOf(key), message, signature);

export function crypt(key: RsaKey, { hash, label }: CipherScheme, decrypts: boolean, data: Bytes): Bytes {
  const cipher = hash ? rsa.OAEP(hashNamed(hash), rsa.mgf1(hashNamed(hash)), label) : rsa.PKCS1_KEM;
  return decrypts ? cipher.decrypt(pairOf(key), data) : cipher.encrypt(pairOf(key), data);
}
