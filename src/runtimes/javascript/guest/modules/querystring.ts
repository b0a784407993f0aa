import { nodeError } from "../core/errors.ts";
import { unescapeBytes } from "../url/percent.ts";

type Codec = (text: string) => string;
type Query = Record<string, string | string[]>;

function unescapeBuffer(text: string, decodeSpaces?: boolean): Buffer {
  return Buffer.from(unescapeBytes(decodeSpaces ? text.replaceAll("+", " ") : text), "latin1");
}

function unescapeText(text: string, decodeSpaces?: boolean): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return unescapeBuffer(text, decodeSpaces).toString();
  }
}

function escapeText(value: unknown): string {
  const text = `${value}`;
  if (!text.isWellFormed()) throw nodeError(URIError, "ERR_INVALID_URI", "URI malformed");
  return encodeURIComponent(text);
}

function primitiveText(value: unknown): string {
  return ["string", "bigint", "boolean"].includes(typeof value) || Number.isFinite(value) ? `${value}` : "";
}

function stringify(
  query: unknown,
  separator?: string,
  equals?: string,
  options?: { encodeURIComponent?: Codec },
): string {
  if (typeof query !== "object" || query === null) return "";
  const encode: Codec = options?.encodeURIComponent ?? querystring.escape;
  const fields = Object.entries(query).flatMap(([name, values]: [string, unknown]): string[] =>
    (Array.isArray(values) ? values : [values]).map(
      (value: unknown): string => encode(name) + (equals || "=") + encode(primitiveText(value)),
    ),
  );
  return fields.join(separator || "&");
}

function parse(
  text: unknown,
  separator?: string,
  equals?: string,
  options?: { maxKeys?: number; decodeURIComponent?: Codec },
): Query {
  const query: Query = Object.create(null);
  if (typeof text !== "string") return query;
  const decoder: Codec = options?.decodeURIComponent ?? querystring.unescape;
  const isCustom = decoder !== unescapeText;
  const decode = (raw: string): string => {
    const spaced = raw.replaceAll("+", isCustom ? "%20" : " ");
    if (!spaced || (!isCustom && !/%[\da-f]{2}/i.test(spaced))) return spaced;
    try {
      return decoder(spaced);
    } catch {
      return unescapeText(spaced, true);
    }
  };
  const maxKeys = typeof options?.maxKeys === "number" ? options.maxKeys : 1000;
  const sign = `${equals || "="}`;
  for (const field of text.split(`${separator || "&"}`, maxKeys > 0 && maxKeys < Infinity ? maxKeys : undefined)) {
    if (!field) continue;
    const at = field.includes(sign) ? field.indexOf(sign) : field.length;
    const name = decode(field.slice(0, at));
    const value = decode(field.slice(at + sign.length));
    const earlier = query[name];
    if (Array.isArray(earlier)) earlier.push(value);
    else query[name] = earlier === undefined ? value : [earlier, value];
  }
  return query;
}

// Programs may replace `escape` and `unescape`, so the functions above look them up here.
const querystring = {
  unescapeBuffer,
  unescape: unescapeText,
  escape: escapeText,
  stringify,
  encode: stringify,
  parse,
  decode: parse,
};

export default querystring;
