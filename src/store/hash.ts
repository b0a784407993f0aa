import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import type { Bytes } from "./backends/backend.ts";

/** SHA-256, in lower-case hex. */
export type Hash = string;

/** Below this, asking the host's own implementation costs more than it saves. */
const NATIVE_BYTES = 2048;

export const hashNow = (bytes: Uint8Array): Hash => bytesToHex(sha256(bytes));
export const hashText = (text: string): Hash => hashNow(new TextEncoder().encode(JSON.stringify(text)));

export async function hashOf(bytes: Bytes): Promise<Hash> {
  // `subtle` is missing on pages that are served over plain HTTP.
  if (bytes.length < NATIVE_BYTES || !crypto.subtle) return hashNow(bytes);
  return bytesToHex(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes)));
}
