// A letter is a script, so a call must be spelled as text. JSON alone would lose bytes, `undefined` and `Infinity`.

type Tagged = string | boolean | null | [tag: string, ...parts: unknown[]];

// The library for base64 would double the size of these two scripts, which a hello world loads on such a host.

/** A multiple of three, so that the pieces' base64 can be joined. */
const PIECE_BYTES = 3 * 8192;

function toBase64(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
    text += btoa(Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + PIECE_BYTES)));
  }
  return text;
}

function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

function tagged(value: unknown): Tagged {
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (value === undefined) return ["undefined"];
  if (typeof value === "number") return ["number", Object.is(value, -0) ? "-0" : String(value)];
  if (typeof value === "bigint") return ["bigint", String(value)];
  if (Array.isArray(value)) return ["array", Array.from(value, tagged)];
  if (value instanceof Uint8Array) return ["bytes", toBase64(value)];
  if (value instanceof Int32Array) return ["words", toBase64(new Uint8Array(value.slice().buffer))];
  if (Object.getPrototypeOf(value) !== Object.prototype) throw new TypeError(`A letter cannot carry ${value}.`);
  return ["object", Object.entries(value as object).map(([key, field]) => [key, tagged(field)])];
}

function untagged(value: Tagged): unknown {
  if (!Array.isArray(value)) return value;
  const [tag, content] = value;
  if (tag === "number") return Number(content);
  if (tag === "bigint") return BigInt(content as string);
  if (tag === "array") return (content as Tagged[]).map(untagged);
  if (tag === "bytes") return fromBase64(content as string);
  if (tag === "words") return new Int32Array(fromBase64(content as string).buffer);
  if (tag !== "object") return undefined;
  return Object.fromEntries((content as [string, Tagged][]).map(([key, field]) => [key, untagged(field)]));
}

export const toText = (value: unknown): string => JSON.stringify(tagged(value));
export const fromText = (text: string): unknown => untagged(JSON.parse(text));
