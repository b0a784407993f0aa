import { fromBase64, toBase64 } from "@exodus/bytes/base64.js";
import type { Base64 } from "./data.ts";

/** For trusted code. A guest uses its own runtime's. */
export const base64: Base64 = { encode: (bytes) => toBase64(bytes), decode: (text) => fromBase64(text) };
