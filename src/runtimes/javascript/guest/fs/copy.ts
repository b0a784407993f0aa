import path from "node:path";
import { ERRNOS, type ErrnoCode } from "../../../../fs/errno.ts";
import { O_CREAT, O_EXCL, O_RDONLY, O_WRONLY } from "../../../../fs/open-flags.ts";
import { nodeError } from "../core/errors.ts";
import { validateInteger, validateObject } from "../core/validate.ts";
import { toPath } from "./arguments.ts";
import { constants } from "./constants.ts";
import * as fs from "./metadata.ts";
import type { Stats } from "./stats.ts";
import { call, host, systemError } from "./system.ts";

interface CopyOptions {
  dereference?: boolean;
  errorOnExist?: boolean;
  filter?: (from: string, to: string) => unknown;
  force?: boolean;
  mode?: number;
  preserveTimestamps?: boolean;
  recursive?: boolean;
  verbatimSymlinks?: boolean;
}

type FullStats = Stats & { ino: number; mode: number; atime: Date; mtime: Date };

/** Node's SystemError, for a refusal that comes from Node's own checks. */
export function refusal(
  code: string,
  title: string,
  errno: ErrnoCode,
  syscall: string,
  why: string,
  at: string,
): Error {
  const error = nodeError(Error, code, `${title}: ${syscall} returned ${errno} (${why}) ${at}`);
  Object.defineProperty(error, "name", { value: "SystemError", writable: true, configurable: true });
  const info = { code: errno, message: why, path: at, syscall, errno: ERRNOS[errno][0] };
  return Object.assign(error, { info, errno: info.errno, syscall, path: at });
}

function copyOpenFile(source: number, to: string, exclusive: boolean): void {
  const [kind, ino, mode] = host.stat(source, true);
  if (kind === "directory") throw systemError("EISDIR", "copyfile");
  const target = host.open(to, O_WRONLY | O_CREAT | (exclusive ? O_EXCL : 0), mode);
  try {
    const [targetKind, targetIno] = host.stat(target, true);
    if (targetIno === ino && kind === "file") return;
    if (!host.clone(source, target)) {
      if (targetKind === "file") host.truncate(target, 0);
      host.write(target, host.readAll(source, false), null);
    }
    if (targetKind === "file") host.chmod(target, mode);
  } finally {
    host.close(target);
  }
}

export function copyFile(from: string, to: string, mode: unknown): void {
  const flags = mode ?? 0;
  validateInteger(flags, "mode", 0, 7);
  const copy = (): void => {
    const source = host.open(from, O_RDONLY, 0);
    try {
      copyOpenFile(source, to, (flags & constants.COPYFILE_EXCL) !== 0);
    } finally {
      host.close(source);
    }
  };
  call("copyfile", copy, from, to);
}

function checkPair(from: string, to: string, source: FullStats, target: FullStats | undefined): void {
  const invalid = (why: string): Error => refusal("ERR_FS_CP_EINVAL", "Invalid src or dest", "EINVAL", "cp", why, to);
  if (target?.ino === source.ino) throw invalid("src and dest cannot be the same");
  if (target && source.isDirectory() && !target.isDirectory()) {
    const why = `cannot overwrite non-directory ${to} with directory ${from}`;
    throw refusal("ERR_FS_CP_DIR_TO_NON_DIR", "Cannot overwrite non-directory with directory", "EISDIR", "cp", why, to);
  }
  if (target?.isDirectory() && !source.isDirectory()) {
    const why = `cannot overwrite directory ${to} with non-directory ${from}`;
    throw refusal(
      "ERR_FS_CP_NON_DIR_TO_DIR",
      "Cannot overwrite directory with non-directory",
      "ENOTDIR",
      "cp",
      why,
      to,
    );
  }
  if (source.isDirectory() && path.resolve(to).startsWith(path.join(path.resolve(from), "/"))) {
    throw invalid(`cannot copy ${from} to a subdirectory of self ${to}`);
  }
}

function copyLeaf(from: string, to: string, source: FullStats, exists: boolean, options: CopyOptions): void {
  if (exists && options.force === false) {
    if (!options.errorOnExist) return;
    throw refusal("ERR_FS_CP_EEXIST", "Target already exists", "EEXIST", "cp", `${to} already exists`, to);
  }
  if (exists) fs.unlinkSync(to);
  if (source.isSymbolicLink()) {
    const target = fs.readlinkSync(from) as string;
    fs.symlinkSync(options.verbatimSymlinks ? target : path.resolve(path.dirname(from), target), to);
    return;
  }
  copyFile(from, to, options.mode);
  if (options.preserveTimestamps) fs.utimesSync(to, source.atime, source.mtime);
}

/** Yields each answer of the filter and is given it back, awaited or not, so that one walk serves both styles. */
function* copyTree(from: string, to: string, options: CopyOptions): Generator<unknown, void, unknown> {
  if (options.filter && !(yield options.filter(from, to))) return;
  const stat = options.dereference ? fs.statSync : fs.lstatSync;
  const source = stat(from) as FullStats;
  const target = stat(to, { throwIfNoEntry: false }) as FullStats | undefined;
  checkPair(from, to, source, target);
  if (source.isDirectory() && !options.recursive) {
    throw refusal("ERR_FS_EISDIR", "Path is a directory", "EISDIR", "cp", `${from} is a directory (not copied)`, from);
  }
  if (!target) fs.mkdirSync(source.isDirectory() ? to : path.dirname(to), { recursive: true });
  if (!source.isDirectory()) return copyLeaf(from, to, source, target !== undefined, options);
  for (const name of fs.readdirSync(from) as string[])
    yield* copyTree(path.join(from, name), path.join(to, name), options);
  if (!target) fs.chmodSync(to, source.mode);
}

function startCopy(from: unknown, to: unknown, options: unknown = {}): Generator<unknown, void, unknown> {
  validateObject(options, "options");
  return copyTree(toPath(from, "src"), toPath(to, "dest"), options);
}

export function cpSync(from: unknown, to: unknown, options: unknown): void {
  const walk = startCopy(from, to, options);
  for (let step = walk.next(); !step.done; step = walk.next(step.value)) {
    if (!(step.value instanceof Promise)) continue;
    const message = 'Expected boolean to be returned from the "filter" function but got an instance of Promise.';
    throw nodeError(TypeError, "ERR_INVALID_RETURN_VALUE", message);
  }
}

export async function cp(from: unknown, to: unknown, options: unknown): Promise<void> {
  const walk = startCopy(from, to, options);
  let step = walk.next();
  while (!step.done) step = walk.next(await step.value);
}
