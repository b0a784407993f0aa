// The limits that a key of the type "rsa-pss" puts on its signatures (RFC 8017, A.2.3).

import type { Buffer } from "node:buffer";
import { invalidArgValue, notProvided } from "../core/errors.ts";
import { validateInteger, validateString } from "../core/validate.ts";
import { Hash } from "../crypto/hash.ts";
import { requireHash } from "../crypto/input.ts";
import * as der from "./der.ts";

export const PSS_ID = "2a864886f70d01010a";
const MGF1_ID = "2a864886f70d010108";
const HASH_IDS: Readonly<Record<string, string>> = {
  sha1: "2b0e03021a",
  sha256: "608648016503040201",
  sha384: "608648016503040202",
  sha512: "608648016503040203",
  sha224: "608648016503040204",
};
const DEFAULTS = { hashAlgorithm: "sha1", mgf1HashAlgorithm: "sha1", saltLength: 20 };

/** Empty for a key that may use any. */
export type PssLimits = Partial<typeof DEFAULTS>;

function readHash(algorithm: der.Element | undefined): string {
  const id = der.idOf(der.itemsOf(algorithm)[0]);
  const name = Object.keys(HASH_IDS).find((each) => HASH_IDS[each] === id);
  if (!name) throw notProvided("An RSA-PSS key with this hash");
  return name;
}

export function readLimits(parameters: der.Element | undefined): PssLimits {
  if (!parameters) return {};
  const limits = { ...DEFAULTS };
  for (const { tag, body } of der.itemsOf(parameters)) {
    const [inner] = der.readAll(body);
    if (tag === der.Der.first) limits.hashAlgorithm = readHash(inner);
    else if (tag === der.Der.second) limits.mgf1HashAlgorithm = readHash(der.itemsOf(inner)[1]);
    else if (tag === der.Der.second + 1) limits.saltLength = Number(der.integerOf(inner));
  }
  return limits;
}

export function writeLimits({ hashAlgorithm, mgf1HashAlgorithm = "", saltLength = 0 }: PssLimits): Buffer[] {
  if (!hashAlgorithm) return [];
  const hash = (name: string): Buffer =>
    der.sequence(der.objectId(HASH_IDS[name] as string), der.element(der.Der.null));
  const fields = [
    hashAlgorithm !== DEFAULTS.hashAlgorithm && hash(hashAlgorithm),
    mgf1HashAlgorithm !== DEFAULTS.mgf1HashAlgorithm && der.sequence(der.objectId(MGF1_ID), hash(mgf1HashAlgorithm)),
    saltLength !== DEFAULTS.saltLength && der.integer(BigInt(saltLength)),
  ];
  return [der.sequence(...fields.flatMap((field, at) => (field ? [der.element(der.Der.first + at, field)] : [])))];
}

/** From the options of `generateKeyPair`. */
export function limitsFrom(options: Record<string, unknown>): PssLimits {
  const { saltLength } = options;
  if (saltLength !== undefined) validateInteger(saltLength, "options.saltLength", 0, 2 ** 31 - 1);
  const [hash, mgf1Hash] = ["hash", "mgf1Hash"].map((older) => {
    const newer = `${older}Algorithm`;
    const name = options[newer] === undefined ? options[older] : options[newer];
    if (options[older] !== undefined) {
      process.emitWarning(
        `"options.${older}" is deprecated, use "options.${newer}" instead.`,
        "DeprecationWarning",
        "DEP0154",
      );
      if (options[older] !== name) throw invalidArgValue(`options.${older}`, options[older]);
    }
    if (name === undefined) return undefined;
    validateString(name, `options.${newer}`);
    if (!HASH_IDS[requireHash(name)]) throw notProvided(`An RSA-PSS key with ${name}`);
    return requireHash(name);
  });
  if ((hash ?? mgf1Hash ?? saltLength) === undefined) return {};
  const hashAlgorithm = hash ?? DEFAULTS.hashAlgorithm;
  return {
    hashAlgorithm,
    mgf1HashAlgorithm: mgf1Hash ?? hashAlgorithm,
    saltLength: saltLength ?? new Hash(hashAlgorithm).digest().length,
  };
}
