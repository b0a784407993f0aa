import { getBOMEncoding } from "@exodus/bytes/encoding-browser.js";

export async function gunzipped(bytes: Uint8Array): Promise<Uint8Array> {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  const stream = new Blob([bytes as Uint8Array<ArrayBuffer>]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** Gives the number of the first line that is not in the file's encoding, in place of the text. */
export function decodeText(bytes: Uint8Array): string | { badLine: number } {
  const encoding = getBOMEncoding(bytes) ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const text = new TextDecoder(encoding).decode(bytes);
    return { badLine: text.slice(0, text.indexOf("\ufffd")).split(/\r\n?|\n/).length };
  }
}
