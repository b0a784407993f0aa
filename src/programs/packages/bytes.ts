import { sha1 } from "@noble/hashes/legacy.js";
import { sha256, sha384, sha512 } from "@noble/hashes/sha2.js";
import type { Task } from "../../worker/syscalls.ts";
import { Failure, orFail } from "../kit/messages.ts";
import { decode } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import { CHUNK_BYTES } from "../kit/writer.ts";

/** The strongest first. */
export const HASHES = { sha512, sha384, sha256, sha1 };
export type HashName = keyof typeof HASHES;

export const isHashName = (name: string): name is HashName => Object.hasOwn(HASHES, name);

export function* digestOf(tool: Tool, name: HashName, bytes: Uint8Array): Task<Uint8Array> {
  const hash = HASHES[name].create();
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
    const piece = bytes.subarray(at, at + CHUNK_BYTES);
    hash.update(piece);
    if (tool.spend(15 * piece.length)) yield* tool.pause();
  }
  return hash.digest();
}

export const toBase64 = (digest: Uint8Array): string => btoa(String.fromCharCode(...digest));

/** Claimed as memory, for the caller to release. */
export function readBytes(tool: Tool, path: string): Uint8Array {
  const { files } = tool.process;
  return orFail(`cannot read ${path}`, () => {
    tool.spend(3000 + tool.claim(files.contentOf(path).size));
    return files.readFile(path);
  });
}

/** Undefined if there is no such file. */
export function readText(tool: Tool, path: string): string | undefined {
  if (tool.process.files.kindOf(path) !== "file") return undefined;
  return decode(readBytes(tool, path)).replace(/^\ufeff/, "");
}

export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

export function parseJson(tool: Tool, text: string, origin: string): JsonObject {
  tool.ensureRoom(3 * text.length);
  try {
    const value: unknown = tool.process.work(10 * text.length, 0, () => JSON.parse(text));
    if (isObject(value)) return value;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new Failure(`${origin} is not valid JSON: ${error.message}`);
  }
  throw new Failure(`${origin} does not hold a JSON object`);
}

/** The names in a folder, or none if it is not one. */
export function namesIn(tool: Tool, folder: string): string[] {
  const { files } = tool.process;
  if (files.kindOf(folder) !== "directory") return [];
  const entries = orFail(`cannot read ${folder}`, () => files.readdir(folder));
  tool.spend(500 * entries.length);
  return entries.map(([name]) => name);
}

/** The segments of a name in an archive. It fails if the name could lead out of the folder that it is unpacked in. */
export function safeSegments(name: string, archive: string): string[] {
  const segments = name.split("/").filter((segment) => segment && segment !== ".");
  if (name.startsWith("/") || segments.includes("..") || name.includes("\0"))
    throw new Failure(`${archive} has an entry outside its own folder: ${name}`);
  return segments;
}
