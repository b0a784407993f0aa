// Keys as SPKI, PKCS #1, PKCS #8, SEC 1 and JWK.

import { Buffer } from "node:buffer";
import type { CurveName } from "../../services/keys.ts";
import { invalidArgValue, nodeError, notProvided } from "../core/errors.ts";
import { validateString } from "../core/validate.ts";
import { validateOneOf } from "../util/validate.ts";
import * as der from "./der.ts";
import {
  CURVES,
  type CurveMaterial,
  findCurve,
  fromPoint,
  fromSecret,
  type Material,
  RSA_PRIVATE_FIELDS,
  type RsaMaterial,
} from "./material.ts";
import { bytesOfNumber, numberOf } from "./numbers.ts";
import { PSS_ID, type PssLimits, readLimits, writeLimits } from "./pss.ts";

const { Der } = der;
const RSA_ID = "2a864886f70d010101";
const EC_ID = "2a8648ce3d0201";

export type DerType = "spki" | "pkcs1" | "pkcs8" | "sec1";

function curveWithId(id: string): CurveName {
  const curve = findCurve((facts) => facts.id === id);
  if (!curve) throw notProvided("A key that is not RSA, EdDSA, X25519, X448, P-256, P-384, P-521 or secp256k1");
  return curve;
}

function readAlgorithm(algorithm: der.Element | undefined): { curve?: CurveName; pss?: PssLimits } {
  const [first, parameters] = der.itemsOf(algorithm);
  const id = der.idOf(first);
  if (id === RSA_ID) return {};
  if (id === PSS_ID) return { pss: readLimits(parameters) };
  return { curve: curveWithId(id === EC_ID && parameters?.tag === Der.id ? der.idOf(parameters) : id) };
}

function writeAlgorithm(key: Material): Buffer {
  if (!key.curve && key.pss) return der.sequence(der.objectId(PSS_ID), ...writeLimits(key.pss));
  if (!key.curve) return der.sequence(der.objectId(RSA_ID), der.element(Der.null));
  const { id, name } = CURVES[key.curve];
  return der.sequence(...(name ? [EC_ID, id] : [id]).map(der.objectId));
}

function readPkcs1(bytes: Buffer): RsaMaterial {
  const numbers = der.readSequence(bytes).slice(0, 9).map(der.integerOf);
  if (numbers.length !== 2 && numbers.length !== 9) throw new RangeError("This is no RSA key");
  const [n = 0n, e = 0n, ...secret] = numbers.slice(numbers.length === 2 ? 0 : 1);
  return { n, e, secret: secret.length > 0 ? secret : undefined };
}

const writePkcs1 = ({ n, e, secret }: RsaMaterial): Buffer =>
  der.sequence(...(secret ? [0n, n, e, ...secret] : [n, e]).map(der.integer));

function readSec1(bytes: Buffer, known?: CurveName): CurveMaterial {
  const [, secret, parameters] = der.readSequence(bytes);
  const curve = known ?? curveWithId(der.idOf(der.readAll(der.bodyOf(parameters, Der.first))[0]));
  return fromSecret(curve, der.bodyOf(secret, Der.octets));
}

function writeSec1({ curve, point, secret }: CurveMaterial, namesCurve: boolean): Buffer {
  const parameters = namesCurve ? [der.element(Der.first, der.objectId(CURVES[curve].id))] : [];
  const rest = [...parameters, der.element(Der.second, der.bitString(point))];
  return der.sequence(der.integer(1n), der.octets(secret as Buffer), ...rest);
}

function readSpki([algorithm, key]: der.Element[]): Material {
  const { curve, pss } = readAlgorithm(algorithm);
  const bytes = der.bodyOf(key, Der.bits).subarray(1);
  return curve ? fromPoint(curve, bytes) : { ...readPkcs1(bytes), pss };
}

export function readDer(type: DerType | "certificate", bytes: Buffer): Material {
  if (type === "pkcs1") return readPkcs1(bytes);
  if (type === "sec1") return readSec1(bytes);
  const items = der.readSequence(bytes);
  if (type === "spki") return readSpki(items);
  // The key follows the serial number, the algorithm, the issuer, the dates and the subject.
  if (type === "certificate")
    return readSpki(der.itemsOf(der.itemsOf(items[0]).filter(({ tag }) => tag !== Der.first)[5]));
  const { curve, pss } = readAlgorithm(items[1]);
  const inner = der.bodyOf(items[2], Der.octets);
  if (!curve) return { ...readPkcs1(inner), pss };
  return CURVES[curve].name ? readSec1(inner, curve) : fromSecret(curve, der.bodyOf(der.readAll(inner)[0], Der.octets));
}

export function writeDer(type: DerType, key: Material): Buffer {
  if (type === "pkcs1") return writePkcs1(key as RsaMaterial);
  if (type === "sec1") return writeSec1(key as CurveMaterial, true);
  if (type === "spki") return der.sequence(writeAlgorithm(key), der.bitString(key.curve ? key.point : writePkcs1(key)));
  const inner = !key.curve
    ? writePkcs1(key)
    : CURVES[key.curve].name
      ? writeSec1(key, false)
      : der.octets(key.secret as Buffer);
  return der.sequence(der.integer(0n), writeAlgorithm(key), der.octets(inner));
}

export function readJwk(jwk: Record<string, unknown>, isPrivate: boolean): Material {
  const field = (name: string): Buffer => {
    const text = jwk[name];
    validateString(text, `key.${name}`);
    return Buffer.from(text, "base64url");
  };
  validateOneOf(jwk.kty, "key.kty", ["RSA", "EC", "OKP"]);
  if (jwk.kty === "RSA") {
    const number = (name: string): bigint => numberOf(field(name));
    return { n: number("n"), e: number("e"), secret: isPrivate ? RSA_PRIVATE_FIELDS.map(number) : undefined };
  }
  const isEc = jwk.kty === "EC";
  const curve = findCurve(({ name }, each) => each === jwk.crv && Boolean(name) === isEc);
  if (!curve) throw invalidArgValue("key.crv", jwk.crv);
  const point = isEc ? Buffer.concat([Uint8Array.of(4), field("x"), field("y")]) : field("x");
  const secret = isPrivate ? field("d") : undefined;
  try {
    return secret ? fromSecret(curve, secret) : fromPoint(curve, point);
  } catch {
    throw nodeError(TypeError, "ERR_CRYPTO_INVALID_JWK", isEc ? "Invalid JWK EC key" : "Invalid JWK data");
  }
}

export function writeJwk(key: Material): Record<string, string> {
  const text = (bytes: Buffer): string => bytes.toString("base64url");
  if (!key.curve) {
    if (key.pss) throw nodeError(Error, "ERR_CRYPTO_JWK_UNSUPPORTED_KEY_TYPE", "Unsupported JWK Key Type.");
    const names = ["n", "e", ...RSA_PRIVATE_FIELDS];
    const fields = [key.n, key.e, ...(key.secret ?? [])].map((value, at) => [names[at], text(bytesOfNumber(value))]);
    return { kty: "RSA", ...Object.fromEntries(fields) };
  }
  const { curve: crv, point, secret } = key;
  const { name, bytes } = CURVES[crv];
  const d = secret && { d: text(secret) };
  if (!name) return { crv, ...d, x: text(point), kty: "OKP" };
  return { kty: "EC", x: text(point.subarray(1, 1 + bytes)), y: text(point.subarray(1 + bytes)), crv, ...d };
}
