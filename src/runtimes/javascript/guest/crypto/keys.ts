import { bufferClass } from "../core/bytes.ts";
import { invalidArgType, invalidArgValue, nodeError } from "../core/errors.ts";
import { validateObject } from "../core/validate.ts";
import { validateOneOf } from "../util/validate.ts";
import { copiers } from "../web/cloning.ts";
import { isBinary, toBytes } from "./input.ts";

/** Programs cannot make a key by its constructor. */
export const PERMIT = Symbol();

/** Where printing a key cannot show them. */
const secrets = new WeakMap<object, Uint8Array>();
/** What each CryptoKey stands for. */
export const webKeys = new WeakMap<object, KeyObject>();

export const keyObjectOf = (key: unknown): KeyObject | undefined =>
  key instanceof KeyObject ? key : webKeys.get(key as object);

/** Shares memory with the key. */
export function keyBytes(key: unknown, name = "key", encoding?: unknown): Uint8Array {
  const object = keyObjectOf(key);
  if (object?.type === "secret") return secrets.get(object) as Uint8Array;
  if (object)
    throw nodeError(
      TypeError,
      "ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE",
      `Invalid key object type ${object.type}, expected secret.`,
    );
  if (typeof key === "string" || isBinary(key)) return toBytes(key, name, encoding);
  const expected =
    "of type string or an instance of ArrayBuffer, Buffer, TypedArray, DataView, KeyObject, or CryptoKey";
  throw invalidArgType(name, expected, key);
}

export class KeyObject {
  readonly #type: string;

  constructor(type: string, permit: unknown) {
    if (!["secret", "public", "private"].includes(type)) throw invalidArgValue("type", type);
    if (permit !== PERMIT) throw invalidArgType("handle", "of type object", permit);
    this.#type = type;
    // It never changes, so it can be its own copy.
    copiers.set(this, () => this);
  }

  static from(key: unknown): KeyObject {
    const object = webKeys.get(key as object);
    if (!object) throw invalidArgType("key", "an instance of CryptoKey", key);
    return object;
  }

  get type(): string {
    return this.#type;
  }

  get [Symbol.toStringTag](): string {
    return "KeyObject";
  }

  equals(other: unknown): boolean {
    if (!(other instanceof KeyObject)) throw invalidArgType("otherKeyObject", "an instance of KeyObject", other);
    return this.type === other.type && bufferClass().compare(this.identity(), other.identity()) === 0;
  }

  protected identity(): Uint8Array {
    return keyBytes(this);
  }
}

class SecretKeyObject extends KeyObject {
  get symmetricKeySize(): number {
    return keyBytes(this).length;
  }

  export(options: { format?: string } = {}): Buffer | object {
    validateObject(options, "options");
    validateOneOf(options.format, "options.format", [undefined, "buffer", "jwk"]);
    const copy = bufferClass().from(keyBytes(this));
    return options.format === "jwk" ? { kty: "oct", k: copy.toString("base64url") } : copy;
  }
}

export function createSecretKey(key: unknown, encoding?: unknown): KeyObject {
  const object = new SecretKeyObject("secret", PERMIT);
  secrets.set(object, new Uint8Array(toBytes(key, "key", encoding)));
  return object;
}
