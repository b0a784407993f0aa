import { bufferClass } from "../core/bytes.ts";
import { invalidArgType, invalidArgValue } from "../core/errors.ts";
import { isBinary, toBytes } from "./input.ts";

const secrets = new WeakMap<object, Uint8Array>();

/** Ties a KeyObject or a CryptoKey to its bytes, where printing it cannot show them. */
export function keepSecret(key: object, bytes: Uint8Array): void {
  secrets.set(key, new Uint8Array(bytes));
}

/** Shares memory with the key. */
export function keyBytes(key: unknown, name = "key", encoding?: unknown): Uint8Array {
  const secret = secrets.get(key as object);
  if (secret) return secret;
  if (typeof key === "string" || isBinary(key)) return toBytes(key, name, encoding);
  const expected =
    "of type string or an instance of ArrayBuffer, Buffer, TypedArray, DataView, KeyObject, or CryptoKey";
  throw invalidArgType(name, expected, key);
}

export class KeyObject {
  static from(key: unknown): KeyObject {
    if (!secrets.has(key as object)) throw invalidArgType("key", "an instance of CryptoKey", key);
    return createSecretKey(keyBytes(key));
  }

  get type(): string {
    return "secret";
  }

  get symmetricKeySize(): number {
    return keyBytes(this).length;
  }

  get [Symbol.toStringTag](): string {
    return "KeyObject";
  }

  export({ format = "buffer" }: { format?: string } = {}): Buffer | object {
    const copy = bufferClass().from(keyBytes(this));
    if (format === "jwk") return { kty: "oct", k: copy.toString("base64url") };
    if (format !== "buffer")
      throw invalidArgValue("options.format", format, "must be one of: undefined, 'buffer', 'jwk'");
    return copy;
  }

  equals(other: unknown): boolean {
    if (!(other instanceof KeyObject)) throw invalidArgType("otherKeyObject", "an instance of KeyObject", other);
    return bufferClass().compare(keyBytes(this), keyBytes(other)) === 0;
  }
}

class SecretKeyObject extends KeyObject {}

export function createSecretKey(key: unknown, encoding?: unknown): KeyObject {
  const object = new SecretKeyObject();
  keepSecret(object, toBytes(key, "key", encoding));
  return object;
}
