import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { fetchBytes } from "../fetch-bytes.ts";

export function resolveFolder(folder: string | URL): URL {
  return folder instanceof URL || /^(file|https?):/.test(folder) ? new URL(folder) : pathToFileURL(folder);
}

export async function read(
  url: URL,
  onBytes: (count: number, totalBytes?: number) => void,
): Promise<Uint8Array<ArrayBuffer>> {
  if (url.protocol !== "file:") return fetchBytes(url, onBytes);
  const bytes = new Uint8Array(await readFile(url));
  onBytes(bytes.length, bytes.length);
  return bytes;
}
