import type { Bytes } from "../backends/backend.ts";
import type { Hash } from "../hash.ts";
import { fromJson } from "../records.ts";

// The objects of docs/formats.md. The first byte tells data from structure, so that no file can pass for a folder.

export const DATA = 0;
const STRUCTURE = 1;

/** `ref` is a file's only chunk or its list of chunks (null if it is empty), a folder's node, or a link's target. */
export type StoredEntry = readonly [
  name: string,
  kind: "f" | "d" | "l",
  mode: number,
  ref: string | null,
  size: number,
  modifiedAt?: number,
];

export type Structure =
  | { readonly root: Hash; readonly hardLinks: readonly (readonly string[])[] }
  | { readonly branches: readonly Hash[] }
  | { readonly entries: readonly StoredEntry[] }
  | { readonly chunks: readonly Hash[] };

const encoder = new TextEncoder();

export const encodeStructure = (structure: Structure): Bytes =>
  encoder.encode(String.fromCharCode(STRUCTURE) + JSON.stringify(structure));

export function decodeStructure(bytes: Uint8Array): Structure {
  if (bytes[0] !== STRUCTURE) throw new Error("An object is of the wrong kind.");
  return fromJson(bytes.subarray(1));
}
