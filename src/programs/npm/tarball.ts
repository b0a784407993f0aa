import { type Content, copyContent, EMPTY_CONTENT, writeContent } from "../../fs/content.ts";
import { done, type Task } from "../../worker/syscalls.ts";
import { Input, inflating } from "../archive/streams.ts";
import { paddingOf, readHeader } from "../archive/tar-format.ts";
import { Failure } from "../kit/messages.ts";
import { decode } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import { CHUNK_BYTES } from "../kit/writer.ts";
import { digestOf, HASHES, isHashName, type JsonObject, parseJson, safeSegments, toBase64 } from "../packages/bytes.ts";

export type PackageFiles = Map<string, { readonly content: Content; readonly mode: number }>;

export function* integrityOf(tool: Tool, bytes: Uint8Array): Task<string> {
  return `sha512-${toBase64(yield* digestOf(tool, "sha512", bytes))}`;
}

/** Checks the strongest of the hashes that are given. */
export function* checkIntegrity(tool: Tool, bytes: Uint8Array, integrity: string, label: string): Task<void> {
  const given = integrity.split(/\s+/).map((hash) => hash.split("?")[0] as string);
  const name = Object.keys(HASHES).find((known) => given.some((hash) => hash.startsWith(`${known}-`))) ?? "";
  if (!isHashName(name)) throw new Failure(`EINTEGRITY: ${label} has no known kind of hash: ${integrity}`);
  const actual = `${name}-${toBase64(yield* digestOf(tool, name, bytes))}`;
  if (!given.includes(actual)) throw new Failure(`EINTEGRITY: ${label} should be ${integrity}, but is ${actual}`);
}

/**
 * The regular files, without their top folder. As in npm, links are left out, and a .gitignore becomes an
 * .npmignore. Their memory stays claimed.
 */
export function* unpack(tool: Tool, bytes: Uint8Array, label: string): Task<PackageFiles> {
  let at = 0;
  const raw = new Input(() => {
    at += CHUNK_BYTES;
    return done(at - CHUNK_BYTES < bytes.length ? bytes.subarray(at - CHUNK_BYTES, at) : undefined);
  });
  const input = (yield* raw.isGzip()) ? new Input(inflating(tool, raw, label)) : raw;
  const files: PackageFiles = new Map();
  for (let member = yield* readHeader(input); member; member = yield* readHeader(input)) {
    const path = safeSegments(member.name, label).slice(1).join("/");
    tool.claim(member.size + 200 + 2 * path.length);
    const data = yield* input.exactly(member.size);
    if (data.length < member.size) throw new Failure(`${label}: unexpected end of file`);
    yield* input.exactly(paddingOf(member.size));
    if (member.type === "0" && path)
      files.set(path, { content: writeContent(EMPTY_CONTENT, 0, data), mode: member.mode & 0o111 ? 0o755 : 0o644 });
    if (tool.spend(10_000 + member.size)) yield* tool.pause();
  }
  for (const [path, file] of [...files].filter(([name]) => /(^|\/)\.gitignore$/.test(name))) {
    const renamed = path.replace(/gitignore$/, "npmignore");
    if (!files.has(renamed)) files.set(renamed, file);
    files.delete(path);
  }
  return files;
}

export function manifestIn(tool: Tool, files: PackageFiles, label: string): JsonObject {
  const file = files.get("package.json");
  if (!file) throw new Failure(`${label} has no package.json`);
  return parseJson(tool, decode(copyContent(file.content)).trimStart(), `the package.json of ${label}`);
}
