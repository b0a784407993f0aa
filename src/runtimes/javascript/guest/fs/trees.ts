// The calls of `fs` that walk folders, and others that few programs use.
import path from "node:path";
import { validateInteger, validateObject } from "../core/validate.ts";
import { warnOfDeprecation } from "../process/warnings.ts";
import { nameIn, type Options, toOptions } from "./arguments.ts";
import { copyFile, cp, cpSync, refusal } from "./copy.ts";
import { Dir } from "./dir.ts";
import { lstatSync, readdirSync, rmdirSync, unlinkSync } from "./metadata.ts";
import { Dirent, type Kind } from "./stats.ts";
import { call, host } from "./system.ts";

export { copyFile, cp, cpSync, Dir };

const NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const BLOCK_BYTES = 4096;
const TMPFS_MAGIC = 0x01021994;

const list = (folder: string): [string[], Kind[]] =>
  call("scandir", (): [string[], Kind[]] => host.readdir(folder), folder);

function leadsToFolder(link: string): boolean {
  return host.exists(link) && host.stat(link, true)[0] === "directory";
}

/** Level by level. As in Node, links to folders are entered only when types are not asked for. */
export function readdirRecursive(
  root: string,
  encoding: Options["encoding"],
  withFileTypes: boolean | undefined,
): (string | Buffer | Dirent)[] {
  const found: (string | Buffer | Dirent)[] = [];
  const prefixes = [""];
  for (const prefix of prefixes) {
    const folder = prefix ? path.join(root, prefix.slice(0, -1)) : root;
    const [names, kinds] = list(folder);
    for (const [index, name] of names.entries()) {
      const kind = kinds[index] as Kind;
      found.push(withFileTypes ? new Dirent(nameIn(name, encoding), kind, folder) : nameIn(prefix + name, encoding));
      const enters = kind === "symlink" ? !withFileTypes && leadsToFolder(`${folder}/${name}`) : kind === "directory";
      if (enters) prefixes.push(`${prefix}${name}/`);
    }
  }
  return found;
}

export function opendir(folder: string, options: unknown): Dir {
  const { encoding, recursive, bufferSize = 32 } = toOptions<{ bufferSize: number }>(options);
  validateInteger(bufferSize, "options.bufferSize", 1, 2 ** 32 - 1);
  const read = (): unknown => readdirSync(folder, { encoding, recursive, withFileTypes: true });
  return new Dir(folder, call("opendir", read, folder) as Dirent[]);
}

function removeFolder(root: string): void {
  const folders = [root];
  for (const folder of folders) {
    const [names, kinds] = list(folder);
    for (const [index, name] of names.entries()) {
      if (kinds[index] === "directory") folders.push(`${folder}/${name}`);
      else unlinkSync(`${folder}/${name}`);
    }
  }
  for (const folder of folders.reverse()) rmdirSync(folder);
}

export function rm(target: string, options: unknown = {}): void {
  validateObject(options, "options");
  const { force, recursive } = options as Options;
  const stats = lstatSync(target, { throwIfNoEntry: !force });
  if (!stats) return;
  if (!stats.isDirectory()) unlinkSync(target);
  else if (recursive) removeFolder(target);
  else throw refusal("ERR_FS_EISDIR", "Path is a directory", "EISDIR", "rm", "is a directory", target);
}

export function rmdirRecursive(target: string, options: Options): void {
  const advice = "Use fs.rm(path, { recursive: true }) instead";
  warnOfDeprecation(
    "DEP0147",
    `In future versions of Node.js, fs.rmdir(path, { recursive: true }) will be removed. ${advice}`,
  );
  if (lstatSync(target)?.isDirectory()) rm(target, options);
  else rmdirSync(target);
}

let hasWarnedOfX = false;

export function mkdtemp(prefix: string, { encoding }: Options): string | Buffer {
  if (prefix.endsWith("X") && !hasWarnedOfX) {
    hasWarnedOfX = true;
    process.emitWarning(
      "mkdtemp() templates ending with X are not portable. For details see: https://nodejs.org/api/fs.html",
    );
  }
  const pick = (): string => NAME_CHARACTERS.charAt(Math.random() * NAME_CHARACTERS.length);
  const base = prefix + Array.from({ length: 6 }, pick).join("");
  // Programs replace Math.random with constants, so drawing again might never end.
  let name = base;
  for (let clashes = 0; host.exists(name); clashes++) name = base + clashes;
  call("mkdtemp", (): void => host.mkdir(name, 0o700), `${prefix}XXXXXX`);
  return nameIn(name, encoding);
}

class StatFs {}

export function statfs(target: string, bigint: boolean | undefined): object {
  call("statfs", (): unknown => host.stat(target, true), target);
  const { bytes, freeBytes, files, freeFiles } = host.usage();
  const [blocks, free] = [bytes / BLOCK_BYTES, freeBytes / BLOCK_BYTES];
  const fields = { type: TMPFS_MAGIC, bsize: BLOCK_BYTES, blocks, bfree: free, bavail: free, files, ffree: freeFiles };
  const result = new StatFs() as Record<string, unknown>;
  for (const [name, value] of Object.entries(fields)) result[name] = (bigint ? BigInt : Number)(Math.floor(value));
  return result;
}
