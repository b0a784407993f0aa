import { Buffer } from "node:buffer";
import { invalidArgType, invalidArgValue, type NodeError, nodeError, notProvided } from "../core/errors.ts";
import { validateObject } from "../core/validate.ts";
import { isBinary, toBytes } from "../crypto/input.ts";
import { KeyObject, keyObjectOf, PERMIT } from "../crypto/keys.ts";
import { codedError } from "../util/validate.ts";
import { type DerType, readDer, readJwk, writeDer, writeJwk } from "./formats.ts";
import { CURVES, type Material, typeOf } from "./material.ts";
import { bitsOf } from "./numbers.ts";
import { isSealedPkcs8, openLegacy, openPkcs8, type Protection, sealLegacy, sealPkcs8 } from "./passphrases.ts";

export type Options = Record<string, unknown>;

const PEM_TYPES: Readonly<Record<string, DerType | "certificate">> = {
  "PUBLIC KEY": "spki",
  "RSA PUBLIC KEY": "pkcs1",
  CERTIFICATE: "certificate",
  "PRIVATE KEY": "pkcs8",
  "ENCRYPTED PRIVATE KEY": "pkcs8",
  "RSA PRIVATE KEY": "pkcs1",
  "EC PRIVATE KEY": "sec1",
};
const PEM = /-----BEGIN ([A-Z ]+)-----(?:\s*Proc-Type:.*\s*DEK-Info: *(\S+))?([^-]*)-----END \1-----/g;

export function opensslError(code: string, detail: string): Error {
  const [, library, , reason] = detail.split(":");
  return Object.assign(codedError(Error, `ERR_OSSL_${code}`, `error:${detail}`), { library, reason });
}

const incompatible = (what: string, problem: string): Error =>
  nodeError(Error, "ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS", `The selected key encoding ${what} ${problem}.`);
export const wrongKeyType = (type: string, expected: string): Error =>
  nodeError(TypeError, "ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE", `Invalid key object type ${type}, expected ${expected}.`);

const materials = new WeakMap<object, Material>();
export const materialOf = (key: object): Material => materials.get(key) as Material;

/** Checks how a key of this type is to be written, and gives the function that does it. */
export function encoderFor(
  options: unknown,
  keyType: string,
  isPrivate: boolean,
  name = "options",
): (key: Material) => unknown {
  validateObject(options, name);
  const { format, type, cipher, passphrase } = options as Options;
  if (format !== "pem" && format !== "der" && format !== "jwk") throw invalidArgValue(`${name}.format`, format);
  if (format === "jwk" && passphrase !== undefined) throw incompatible("jwk", "does not support encryption");
  if (format === "jwk") return writeJwk;
  if (type === "pkcs1" && keyType !== "rsa") throw incompatible(type, "can only be used for RSA keys");
  if (type === "sec1" && isPrivate && keyType !== "ec") throw incompatible(type, "can only be used for EC keys");
  if (!(isPrivate ? ["pkcs1", "pkcs8", "sec1"] : ["pkcs1", "spki"]).includes(type as string))
    throw invalidArgValue(`${name}.type`, type);
  let protection: Protection | undefined;
  if (isPrivate && (cipher ?? passphrase) !== undefined) {
    if (typeof cipher !== "string") throw invalidArgValue(`${name}.cipher`, cipher);
    if (format === "der" && type !== "pkcs8") throw incompatible(`${type}`, "does not support encryption");
    if (typeof passphrase !== "string" && !isBinary(passphrase))
      throw invalidArgValue(`${name}.passphrase`, passphrase);
    protection = { cipher, passphrase: toBytes(passphrase, "passphrase") };
  }
  return (key): unknown => {
    let [headers, bytes] = ["", writeDer(type as DerType, key)];
    if (protection && type === "pkcs8") bytes = sealPkcs8(bytes, protection);
    else if (protection) [headers, bytes] = sealLegacy(bytes, protection);
    if (format === "der") return bytes;
    const prefix = type === "pkcs1" ? "RSA " : type === "sec1" ? "EC " : protection ? "ENCRYPTED " : "";
    const label = `${prefix}${isPrivate ? "PRIVATE" : "PUBLIC"} KEY`;
    const lines = bytes.toString("base64").replace(/.{1,64}/g, "$&\n");
    return `-----BEGIN ${label}-----\n${headers}${lines}-----END ${label}-----\n`;
  };
}

class AsymmetricKeyObject extends KeyObject {
  get asymmetricKeyType(): string {
    return typeOf(materialOf(this));
  }

  get asymmetricKeyDetails(): object {
    const key = materialOf(this);
    if (!key.curve) return { modulusLength: bitsOf(key.n), publicExponent: key.e, ...key.pss };
    const namedCurve = CURVES[key.curve].name;
    return namedCurve ? { namedCurve } : {};
  }

  export(options: unknown): unknown {
    return encoderFor(options, this.asymmetricKeyType, this.type === "private")(materialOf(this));
  }

  protected override identity(): Uint8Array {
    return writeDer(this.type === "private" ? "pkcs8" : "spki", materialOf(this));
  }
}

class PublicKeyObject extends AsymmetricKeyObject {}
class PrivateKeyObject extends AsymmetricKeyObject {}

export function wrapMaterial(key: Material): KeyObject {
  const object = key.secret ? new PrivateKeyObject("private", PERMIT) : new PublicKeyObject("public", PERMIT);
  materials.set(object, key);
  return object;
}

export const publicPartOf = (key: Material): Material => ({ ...key, secret: undefined });

function decode(data: Buffer, { format = "pem", type, passphrase, encoding }: Options, isPrivate: boolean): Material {
  const opened = (open: (secret: Uint8Array) => Buffer): Buffer => {
    if (passphrase !== undefined) {
      try {
        return open(toBytes(passphrase, "key.passphrase", encoding));
      } catch (error) {
        throw (error as NodeError).code?.startsWith("ERR_OSSL")
          ? opensslError("BAD_DECRYPT", "1C800064:Provider routines::bad decrypt")
          : error;
      }
    }
    if (format === "der")
      throw codedError(TypeError, "ERR_MISSING_PASSPHRASE", "Passphrase required for encrypted key");
    throw opensslError(
      "CRYPTO_INTERRUPTED_OR_CANCELLED",
      "07880109:common libcrypto routines::interrupted or cancelled",
    );
  };
  const read = (kind: DerType | "certificate", bytes: Buffer): Material =>
    readDer(kind, kind === "pkcs8" && isSealedPkcs8(bytes) ? opened((secret) => openPkcs8(bytes, secret)) : bytes);
  if (format === "der") {
    if (!["pkcs1", "pkcs8", "sec1", ...(isPrivate ? [] : ["spki"])].includes(type as string))
      throw invalidArgValue("options.type", type);
    return read(type as DerType, data);
  }
  if (format !== "pem") throw invalidArgValue("options.format", format);
  for (const [, label = "", info, body = ""] of data.toString("latin1").matchAll(PEM)) {
    const kind = PEM_TYPES[label];
    if (/^(DSA|DH) PRIVATE/.test(label)) throw notProvided(`A ${label}`);
    if (!kind || (isPrivate && !label.includes("PRIVATE"))) continue;
    const bytes = Buffer.from(body, "base64");
    return read(kind, info ? opened((secret) => openLegacy(bytes, info, secret)) : bytes);
  }
  throw new RangeError("There is no key in the text");
}

/** A key in any of the forms that Node takes. A private one serves where a public one is wanted. */
export function toMaterial(given: unknown, isPrivate: boolean): Material {
  const isBare = typeof given !== "object" || given === null || isBinary(given) || keyObjectOf(given);
  const options = (isBare ? { key: given } : given) as Options;
  const { key, format, encoding } = options;
  const object = keyObjectOf(key);
  if (object) {
    if (object.type === "private" || (object.type === "public" && !isPrivate)) return materialOf(object);
    throw wrongKeyType(object.type, isPrivate ? "private" : "private or public");
  }
  if (format === "jwk") {
    validateObject(key, "key.key");
    return readJwk(key as Options, isPrivate);
  }
  if (typeof key !== "string" && !isBinary(key)) {
    const expected =
      "of type string or an instance of ArrayBuffer, Buffer, TypedArray, DataView, KeyObject, or CryptoKey";
    throw invalidArgType(isBare ? "key" : "key.key", expected, key);
  }
  try {
    const material = decode(Buffer.from(toBytes(key, "key", encoding)), options, isPrivate);
    if (material.secret || !isPrivate) return material;
  } catch (error) {
    if (/^ERR_(OSSL|NOT_PROVIDED|MISSING|INVALID_ARG)/.test((error as NodeError).code)) throw error;
  }
  throw opensslError("UNSUPPORTED", "1E08010C:DECODER routines::unsupported");
}

export function createPrivateKey(given: unknown): KeyObject {
  if (given instanceof KeyObject)
    throw invalidArgType("key", "of type string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView", given);
  return wrapMaterial(toMaterial(given, true));
}

export function createPublicKey(given: unknown): KeyObject {
  if (given instanceof KeyObject && given.type !== "private") throw wrongKeyType(given.type, "private");
  return wrapMaterial(publicPartOf(toMaterial(given, false)));
}
