import { Buffer } from "node:buffer";
import type { CurveName } from "../../services/keys.ts";
import { gcd, host, invert, randomPrime } from "./numbers.ts";
import type { PssLimits } from "./pss.ts";

export const RSA_PRIVATE_FIELDS = ["d", "p", "q", "dp", "dq", "qi"] as const;

export interface RsaMaterial {
  readonly curve?: undefined;
  readonly n: bigint;
  readonly e: bigint;
  readonly pss?: PssLimits | undefined;
  /** In the order of `RSA_PRIVATE_FIELDS`. */
  readonly secret?: readonly bigint[] | undefined;
}

export interface CurveMaterial {
  readonly curve: CurveName;
  /** Uncompressed. */
  readonly point: Buffer;
  readonly secret?: Buffer | undefined;
}

/** The numbers of a public key, and with `secret` of a private one. */
export type Material = RsaMaterial | CurveMaterial;

interface CurveFacts {
  readonly id: string;
  /** Of a secret, and of each coordinate. */
  readonly bytes: number;
  /** OpenSSL's, for the curves of the key type "ec". */
  readonly name?: string;
}

export const CURVES: Readonly<Record<CurveName, CurveFacts>> = {
  "P-256": { id: "2a8648ce3d030107", bytes: 32, name: "prime256v1" },
  "P-384": { id: "2b81040022", bytes: 48, name: "secp384r1" },
  "P-521": { id: "2b81040023", bytes: 66, name: "secp521r1" },
  secp256k1: { id: "2b8104000a", bytes: 32, name: "secp256k1" },
  X25519: { id: "2b656e", bytes: 32 },
  X448: { id: "2b656f", bytes: 56 },
  Ed25519: { id: "2b6570", bytes: 32 },
  Ed448: { id: "2b6571", bytes: 57 },
};

export const findCurve = (suits: (facts: CurveFacts, curve: string) => unknown): CurveName | undefined =>
  (Object.keys(CURVES) as CurveName[]).find((curve) => suits(CURVES[curve], curve));
export const ecCurveNamed = (wanted: unknown): CurveName | undefined =>
  findCurve(({ name }, curve) => name && (wanted === name || wanted === curve));
export const typeOf = (key: Material): string =>
  key.curve ? (CURVES[key.curve].name ? "ec" : key.curve.toLowerCase()) : key.pss ? "rsa-pss" : "rsa";

export const onCurve = (...args: Parameters<typeof host.onCurve>): Buffer =>
  Buffer.from(host.onCurve(...args) as Uint8Array);

export function fromSecret(curve: CurveName, given: Uint8Array): CurveMaterial {
  const missing = CURVES[curve].name ? Math.max(0, CURVES[curve].bytes - given.length) : 0;
  const secret = Buffer.concat([new Uint8Array(missing), given]);
  return { curve, secret, point: onCurve(curve, "publicOf", secret) };
}

export function fromPoint(curve: CurveName, point: Uint8Array): CurveMaterial {
  if (CURVES[curve].name) return { curve, point: onCurve(curve, "expand", point) };
  if (point.length !== CURVES[curve].bytes) throw new RangeError("The key has the wrong length");
  return { curve, point: Buffer.from(point) };
}

export const newCurveKey = (curve: CurveName): CurveMaterial => fromSecret(curve, onCurve(curve, "newSecret"));

export function newRsaKey(bits: number, e: bigint): RsaMaterial {
  const draw = (size: number, other?: bigint): bigint => {
    const prime = randomPrime(size);
    return prime !== other && gcd(prime - 1n, e) === 1n ? prime : draw(size, other);
  };
  const p = draw(Math.ceil(bits / 2));
  const q = draw(Math.floor(bits / 2), p);
  const d = invert(e, ((p - 1n) * (q - 1n)) / gcd(p - 1n, q - 1n));
  return { n: p * q, e, secret: [d, p, q, d % (p - 1n), d % (q - 1n), invert(q, p)] };
}
