import { base64 } from "../../protocol/base64.ts";
import { type Data, encodeData } from "../../protocol/data.ts";

// Between a script's plain JSON and `Data`. JSON.parse alone would round an id of 17 digits.

/** A string, with the colon that makes it a key, or a number. */
const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.eE+-]*/g;
/** Python's own bound. Decimal digits take more than linear time to read and write. */
const MAX_DIGITS = 4300;
const TOO_LARGE = 10n ** BigInt(MAX_DIGITS);

function numberIn(token: string): number | bigint {
  if (!/^-?\d+$/.test(token) || Number.isSafeInteger(Number(token))) return Number(token);
  if (token.length > MAX_DIGITS) throw new RangeError(`a number has more than ${MAX_DIGITS} digits`);
  return BigInt(token);
}

/** Gives the text of protocol/data.ts. Throws a SyntaxError if this is no JSON. */
export function fromJson(json: string): string {
  JSON.parse(json);
  return json.replace(TOKEN, (token, string: string | undefined, colon: string | undefined) =>
    colon ? token : encodeData(string ? JSON.parse(string) : numberIn(token), "the argument", base64),
  );
}

/** Bytes become a string of base64. NaN and the infinities become null, as in JSON.stringify. */
export function toJson(value: Data): string {
  if (typeof value === "bigint") {
    if (value >= TOO_LARGE || -value >= TOO_LARGE) throw new RangeError(`a number has more than ${MAX_DIGITS} digits`);
    return String(value);
  }
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (value instanceof Uint8Array) return `"${base64.encode(value)}"`;
  if (Array.isArray(value)) return `[${value.map(toJson).join()}]`;
  return `{${Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${toJson(item)}`)}}`;
}
