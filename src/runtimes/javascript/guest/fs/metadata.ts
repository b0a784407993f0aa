// The synchronous calls on names and attributes.
import { USER_ID } from "../../../../fs/inode.ts";
import { resolvePath } from "../../../../fs/paths.ts";
import type { StatRow } from "../../services/fs.ts";
import { nodeError } from "../core/errors.ts";
import { loadLazy } from "../core/lazy.ts";
import { validateInteger } from "../core/validate.ts";
import { validateBoolean } from "../util/validate.ts";
import { nameIn, type Options, toFd, toMilliseconds, toMode, toOptions, toPath } from "./arguments.ts";
import { Dirent, type Kind, type Stats, toStats } from "./stats.ts";
import { call, codeOf, host, systemError } from "./system.ts";

type Target = string | number;

const trees = (): typeof import("./trees.ts") => loadLazy("fs/trees");

function on<Result>(syscall: string, target: Target, run: () => Result): Result {
  return call(syscall, run, typeof target === "string" ? target : undefined);
}

function onPath<Result>(syscall: string, given: unknown, run: (path: string) => Result): Result {
  const path = toPath(given);
  return call(syscall, (): Result => run(path), path);
}

function onPaths(syscall: "rename" | "link" | "symlink", from: string, to: string): void {
  call(syscall, (): void => host[syscall](from, to), from, to);
}

function stat(syscall: string, target: Target, options: Options | undefined): Stats | undefined {
  try {
    const row = on(syscall, target, (): StatRow => host.stat(target, syscall !== "lstat"));
    return toStats(row, options?.bigint);
  } catch (error) {
    if (options?.throwIfNoEntry === false && codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

function utimes(syscall: string, target: Target, atime: unknown, mtime: unknown): void {
  on(syscall, target, (): void =>
    host.utimes(target, toMilliseconds(atime), toMilliseconds(mtime), syscall !== "lutime"),
  );
}

/** There is one user, who cannot give a file away. */
function chown(syscall: string, target: Target, uid: unknown, gid: unknown): void {
  validateInteger(uid, "uid", -1, 2 ** 32 - 1);
  validateInteger(gid, "gid", -1, 2 ** 32 - 1);
  on(syscall, target, (): void => {
    host.stat(target, syscall !== "lchown");
    if (![uid, gid].every((id): boolean => id === -1 || id === USER_ID)) throw systemError("EPERM", syscall);
  });
}

export const statSync = (path: unknown, options?: Options): Stats | undefined => stat("stat", toPath(path), options);
export const lstatSync = (path: unknown, options?: Options): Stats | undefined => stat("lstat", toPath(path), options);
export const fstatSync = (fd: unknown, options?: Options): Stats | undefined => stat("fstat", toFd(fd), options);

export const utimesSync = (path: unknown, atime: unknown, mtime: unknown): void =>
  utimes("utime", toPath(path), atime, mtime);
export const lutimesSync = (path: unknown, atime: unknown, mtime: unknown): void =>
  utimes("lutime", toPath(path), atime, mtime);
export const futimesSync = (fd: unknown, atime: unknown, mtime: unknown): void =>
  utimes("futime", toFd(fd), atime, mtime);

export const chownSync = (path: unknown, uid: unknown, gid: unknown): void => chown("chown", toPath(path), uid, gid);
export const lchownSync = (path: unknown, uid: unknown, gid: unknown): void => chown("lchown", toPath(path), uid, gid);
export const fchownSync = (fd: unknown, uid: unknown, gid: unknown): void => chown("fchown", toFd(fd), uid, gid);

export const chmodSync = (path: unknown, mode: unknown): void =>
  onPath("chmod", path, (name): void => host.chmod(name, toMode(mode)));
export const fchmodSync = (fd: unknown, mode: unknown): void =>
  call("fchmod", (): void => host.chmod(toFd(fd), toMode(mode)));

export const renameSync = (from: unknown, to: unknown): void =>
  onPaths("rename", toPath(from, "oldPath"), toPath(to, "newPath"));
export const linkSync = (from: unknown, to: unknown): void =>
  onPaths("link", toPath(from, "existingPath"), toPath(to, "newPath"));
export function symlinkSync(target: unknown, path: unknown, type?: unknown): void {
  if (typeof type === "string" && !/^(dir|file|junction)$/.test(type)) {
    const message = `Symlink type must be one of "dir", "file", or "junction". Received "${type}"`;
    throw nodeError(Error, "ERR_FS_INVALID_SYMLINK_TYPE", message);
  }
  onPaths("symlink", toPath(target, "target"), toPath(path));
}
export const unlinkSync = (path: unknown): void => onPath("unlink", path, host.unlink);

export function readlinkSync(path: unknown, options?: unknown): string | Buffer {
  const { encoding } = toOptions(options);
  return nameIn(onPath("readlink", path, host.readlink), encoding);
}

/** As in Node, only `native` leaves `..` to the system; the other form fails at the first name that is missing. */
export function realpathSync(given: unknown, options?: unknown): string | Buffer {
  toOptions(options);
  const path = resolvePath(process.cwd(), toPath(given));
  for (let end = host.exists(path) ? -1 : 0; end >= 0; ) {
    end = path.indexOf("/", end + 1);
    const prefix = end < 0 ? path : path.slice(0, end);
    lstatSync(prefix);
    statSync(prefix);
  }
  return realpathSync.native(path, options);
}

realpathSync.native = (path: unknown, options?: unknown): string | Buffer =>
  nameIn(onPath("realpath", path, host.realpath), toOptions(options).encoding);

export function accessSync(path: unknown, mode?: unknown): void {
  const permissions = mode ?? 0;
  validateInteger(permissions, "mode", 0, 7);
  onPath("access", path, (name): void => host.access(name, permissions));
}

export function existsSync(given: unknown): boolean {
  let path: string;
  try {
    path = toPath(given);
  } catch {
    return false;
  }
  return host.exists(path);
}

export function readdirSync(given: unknown, options?: unknown): (string | Buffer | Dirent)[] {
  const path = toPath(given);
  const { encoding, withFileTypes, recursive } = toOptions(options);
  if (recursive) return trees().readdirRecursive(path, encoding, withFileTypes);
  const [names, kinds] = onPath("scandir", path, host.readdir);
  return names.map((name, index): string | Buffer | Dirent =>
    withFileTypes ? new Dirent(nameIn(name, encoding), kinds[index] as Kind, path) : nameIn(name, encoding),
  );
}

/** Returns the first folder that it made. */
function makeFolders(path: string, mode: number): string | undefined {
  try {
    host.mkdir(path, mode);
    return path;
  } catch (error) {
    if (codeOf(error) === "EEXIST" && host.stat(path, true)[0] === "directory") return undefined;
    const parent = path.slice(0, Math.max(0, path.replace(/\/+$/, "").lastIndexOf("/")));
    if (codeOf(error) !== "ENOENT" || !parent || host.exists(parent)) throw error;
    const first = makeFolders(parent, mode);
    makeFolders(path, mode);
    return first;
  }
}

export function mkdirSync(given: unknown, options?: unknown): string | undefined {
  const { mode, recursive } = (typeof options === "object" ? (options ?? {}) : { mode: options }) as Options;
  if (recursive !== undefined) validateBoolean(recursive, "options.recursive");
  return onPath("mkdir", given, (path): string | undefined => {
    if (recursive) return makeFolders(path, toMode(mode, 0o777));
    host.mkdir(path, toMode(mode, 0o777));
    return undefined;
  });
}

export function rmdirSync(path: unknown, options?: Options): void {
  if (options?.recursive) trees().rmdirRecursive(toPath(path), options);
  else onPath("rmdir", path, host.rmdir);
}

export const rmSync = (path: unknown, options?: unknown): void => trees().rm(toPath(path), options);
export const cpSync = (from: unknown, to: unknown, options?: unknown): void => trees().cpSync(from, to, options);
export const copyFileSync = (from: unknown, to: unknown, mode?: unknown): void =>
  trees().copyFile(toPath(from, "src"), toPath(to, "dest"), mode);
export const mkdtempSync = (prefix: unknown, options?: unknown): string | Buffer =>
  trees().mkdtemp(toPath(prefix, "prefix"), toOptions(options));
export const opendirSync = (path: unknown, options?: unknown): object => trees().opendir(toPath(path), options);
export const statfsSync = (path: unknown, options?: Options): object => trees().statfs(toPath(path), options?.bigint);
