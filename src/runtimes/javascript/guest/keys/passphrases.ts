// Private keys under a passphrase: PKCS #5's PBES2, and OpenSSL's older scheme for PEM.

import { Buffer } from "node:buffer";
import { notProvided } from "../core/errors.ts";
import { Cipheriv, Decipheriv } from "../crypto/ciphers.ts";
import { pbkdf2Sync } from "../crypto/derive.ts";
import { Hash } from "../crypto/hash.ts";
import { fresh } from "../crypto/random.ts";
import * as der from "./der.ts";

const { Der } = der;
const PBES2_ID = "2a864886f70d01050d";
const PBKDF2_ID = "2a864886f70d01050c";
const SHA256_ID = "2a864886f70d0209";
const HASH_IDS: Readonly<Record<string, string>> = {
  "2a864886f70d0207": "sha1",
  [SHA256_ID]: "sha256",
  "2a864886f70d020b": "sha512",
};
const CIPHER_IDS: Readonly<Record<string, string>> = {
  "aes-128-cbc": "608648016503040102",
  "aes-192-cbc": "608648016503040116",
  "aes-256-cbc": "60864801650304012a",
};
/** OpenSSL's. */
const ITERATIONS = 2048;

export interface Protection {
  readonly cipher: string;
  readonly passphrase: Uint8Array;
}

const unknownScheme = (): Error => notProvided("A key that is encrypted other than by AES-CBC");

function cipherNamed(given: string): [name: string, keyLength: number] {
  const name = given.toLowerCase().replace(/^aes(\d+)$/, "aes-$1-cbc");
  if (!Object.hasOwn(CIPHER_IDS, name)) throw unknownScheme();
  return [name, Number(name.slice(4, 7)) / 8];
}

const through = (cipher: Cipheriv | Decipheriv, data: Uint8Array): Buffer =>
  Buffer.concat([cipher.update(data), cipher.final()] as Buffer[]);

export function sealPkcs8(plain: Buffer, { cipher, passphrase }: Protection): Buffer {
  const [name, keyLength] = cipherNamed(cipher);
  const [salt, iv] = [fresh(8), fresh(16)];
  const key = pbkdf2Sync(passphrase, salt, ITERATIONS, keyLength, "sha256");
  const hash = der.sequence(der.objectId(SHA256_ID), der.element(Der.null));
  const costs = der.sequence(der.octets(salt), der.integer(BigInt(ITERATIONS)), hash);
  const derivation = der.sequence(der.objectId(PBKDF2_ID), costs);
  const encryption = der.sequence(der.objectId(CIPHER_IDS[name] as string), der.octets(iv));
  const scheme = der.sequence(der.objectId(PBES2_ID), der.sequence(derivation, encryption));
  return der.sequence(scheme, der.octets(through(new Cipheriv(name, key, iv), plain)));
}

export const isSealedPkcs8 = (bytes: Buffer): boolean => der.readSequence(bytes)[0]?.tag === Der.sequence;

export function openPkcs8(bytes: Buffer, passphrase: Uint8Array): Buffer {
  const [scheme, data] = der.readSequence(bytes);
  const [schemeId, parameters] = der.itemsOf(scheme);
  if (der.idOf(schemeId) !== PBES2_ID) throw unknownScheme();
  const [derivation, encryption] = der.itemsOf(parameters);
  const [derivationId, costs] = der.itemsOf(derivation);
  const [cipherId, iv] = der.itemsOf(encryption);
  const [salt, iterations, ...rest] = der.itemsOf(costs);
  const hashItem = rest.find(({ tag }) => tag === Der.sequence);
  const hash = hashItem ? HASH_IDS[der.idOf(der.itemsOf(hashItem)[0])] : "sha1";
  if (!hash || der.idOf(derivationId) !== PBKDF2_ID) throw unknownScheme();
  const [name, keyLength] = cipherNamed(
    Object.keys(CIPHER_IDS).find((each) => CIPHER_IDS[each] === der.idOf(cipherId)) ?? "",
  );
  const key = pbkdf2Sync(passphrase, der.bodyOf(salt, Der.octets), Number(der.integerOf(iterations)), keyLength, hash);
  return through(new Decipheriv(name, key, der.bodyOf(iv, Der.octets)), der.bodyOf(data, Der.octets));
}

function legacyKey(passphrase: Uint8Array, iv: Uint8Array, length: number): Buffer {
  const after = (before: Uint8Array): Buffer =>
    new Hash("md5").update(before).update(passphrase).update(iv.subarray(0, 8)).digest() as Buffer;
  const first = after(new Uint8Array());
  return Buffer.concat([first, after(first)], length);
}

export function sealLegacy(plain: Buffer, { cipher, passphrase }: Protection): [headers: string, bytes: Buffer] {
  const [name, keyLength] = cipherNamed(cipher);
  const iv = Buffer.from(fresh(16));
  const headers = `Proc-Type: 4,ENCRYPTED\nDEK-Info: ${`${name},${iv.toString("hex")}`.toUpperCase()}\n\n`;
  return [headers, through(new Cipheriv(name, legacyKey(passphrase, iv, keyLength), iv), plain)];
}

export function openLegacy(bytes: Buffer, info: string, passphrase: Uint8Array): Buffer {
  const [cipher = "", hex = ""] = info.split(",");
  const [name, keyLength] = cipherNamed(cipher);
  const iv = Buffer.from(hex, "hex");
  return through(new Decipheriv(name, legacyKey(passphrase, iv, keyLength), iv), bytes);
}
