import { ed448, x448 } from "@noble/curves/ed448.js";
import { ed25519, x25519 } from "@noble/curves/ed25519.js";
import { p256, p384, p521 } from "@noble/curves/nist.js";
import { secp256k1 } from "@noble/curves/secp256k1.js";

type Bytes = Uint8Array;

/** What a curve cannot do is left out. Signatures are r and s side by side. ECDSA is given a digest. */
export interface Curve {
  /** The fuel for one multiplication. */
  readonly cost: number;
  newSecret(): Bytes;
  publicOf(secret: Bytes): Bytes;
  sign?(message: Bytes, secret: Bytes): Bytes;
  verify?(signature: Bytes, message: Bytes, key: Bytes): boolean;
  agree?(secret: Bytes, key: Bytes): Bytes;
  /** Checks a point, and gives it uncompressed. */
  expand?(point: Bytes): Bytes;
}

/** OpenSSL takes either of the two values of s. */
const AS_OPENSSL = { prehash: false, lowS: false };

const weierstrass = (curve: typeof p256, cost: number): Curve => ({
  cost,
  newSecret: () => curve.utils.randomSecretKey(),
  publicOf: (secret) => curve.getPublicKey(secret, false),
  sign: (digest, secret) => curve.sign(digest, secret, AS_OPENSSL),
  verify: (signature, digest, key) => curve.verify(signature, digest, key, AS_OPENSSL),
  agree: (secret, key) => curve.getSharedSecret(secret, key).subarray(1),
  expand: (point) => curve.Point.fromBytes(point).toBytes(false),
});

const edwards = (curve: typeof ed25519, cost: number): Curve => ({
  cost,
  newSecret: () => curve.utils.randomSecretKey(),
  publicOf: (secret) => curve.getPublicKey(secret),
  sign: (message, secret) => curve.sign(message, secret),
  verify: (signature, message, key) => curve.verify(signature, message, key, { zip215: false }),
});

const montgomery = (curve: typeof x25519, cost: number): Curve => ({
  cost,
  newSecret: () => curve.utils.randomSecretKey(),
  publicOf: (secret) => curve.getPublicKey(secret),
  agree: (secret, key) => curve.getSharedSecret(secret, key),
});

/** By their names in a JWK. */
export const CURVES = {
  "P-256": weierstrass(p256, 3e6),
  "P-384": weierstrass(p384, 8e6),
  "P-521": weierstrass(p521, 16e6),
  secp256k1: weierstrass(secp256k1, 3e6),
  Ed25519: edwards(ed25519, 2e6),
  Ed448: edwards(ed448, 8e6),
  X25519: montgomery(x25519, 2e6),
  X448: montgomery(x448, 6e6),
};

export type CurveName = keyof typeof CURVES;
