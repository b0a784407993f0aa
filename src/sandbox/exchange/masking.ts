import { base64 } from "../../protocol/base64.ts";
import type { Data } from "../../protocol/data.ts";
import { type Bundle, isBase64 } from "../../protocol/exchange.ts";
import type { Masker } from "../secrets/masker.ts";

function holdsSecret(encoded: string, masker: Masker): boolean {
  let text = encoded;
  try {
    text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(base64.decode(encoded.replace(/\s/g, "")));
  } catch {
    // It is no base64, and so is searched as it is.
  }
  return masker.text(text) !== text;
}

/** A mask would only break a picture, so one with a secret among its bytes is left out. */
export function maskedBundle(data: Bundle, masker: Masker): Bundle {
  const entries = Object.entries(data).flatMap(([type, content]) => {
    if (masker.text(type) !== type) return [];
    if (!isBase64(type)) return [[type, masker.text(content)]];
    return holdsSecret(content, masker) ? [] : [[type, content]];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : { "text/plain": "***" };
}

/** Masks strings and keys. Bytes stay as they are, as a file's do. */
export function maskedData(value: Data, masker: Pick<Masker, "text">): Data {
  if (typeof value === "string") return masker.text(value);
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return value;
  if (Array.isArray(value)) return value.map((item) => maskedData(item, masker));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [masker.text(key), maskedData(item, masker)]));
}

/** For text that was shortened, with "…" at each cut: what comes before one may be the start of a secret. */
export function maskedExcerpt(text: string, masker: Pick<Masker, "text">): string {
  const pieces = masker.text(text).split("…");
  return pieces.map((piece, index) => (index < pieces.length - 1 ? masker.text(piece, true) : piece)).join("…");
}
