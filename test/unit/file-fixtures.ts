import fc from "fast-check";
import { copyContent } from "../../src/fs/content.ts";
import { ErrnoError } from "../../src/fs/errno.ts";
import { FileSystem } from "../../src/fs/file-system.ts";
import { initialTree } from "../../src/fs/initial-tree.ts";
import { statOf } from "../../src/fs/inode.ts";
import { O_APPEND, O_CREAT, O_EXCL, O_RDWR, O_TRUNC, O_WRONLY } from "../../src/fs/open-flags.ts";
import { descendants, directoryAt, ROOT_INO, type Tree } from "../../src/fs/tree.ts";
import { type OpenFile, pipeStat } from "../../src/worker/files/open-file.ts";
import { ProcessFiles, type ProcessFilesOptions } from "../../src/worker/files/process-files.ts";
import type { Task } from "../../src/worker/scheduling/task.ts";

let clock = 0;
export const LIMITS = { diskBytes: 64 << 20, maxFiles: 100_000, now: () => ++clock };

export const bytesOf = (text: string) => new TextEncoder().encode(text);

export function finish<Result>(task: Task<Result>): Result {
  for (;;) {
    const step = task.next();
    if (step.done) return step.value;
  }
}

/** The errno that a call fails with, or else its result. */
export function outcome(call: () => unknown): unknown {
  try {
    return call() ?? "ok";
  } catch (error) {
    if (error instanceof ErrnoError || (error as { syscall?: string }).syscall) return (error as ErrnoError).code;
    throw error;
  }
}

function pipe(): OpenFile {
  const transfer = function* (bytes: Uint8Array): Task<number> {
    yield;
    return bytes.length;
  };
  return { read: transfer, write: transfer, stat: pipeStat, readable: () => true, close() {} };
}

export function newProcess(fs = new FileSystem(initialTree(), LIMITS), options: Partial<ProcessFilesOptions> = {}) {
  return new ProcessFiles({
    fs,
    cwd: "/workspace",
    descriptors: new Map([pipe(), pipe(), pipe()].entries()),
    fillRandom: (bytes) => bytes.fill(7),
    onDiskFull() {},
    ...options,
  });
}

export function writeFile(files: ProcessFiles, path: string, data: string | Uint8Array, flags = O_TRUNC) {
  const fd = files.open(path, O_WRONLY | O_CREAT | flags);
  try {
    finish(files.get(fd).write(typeof data === "string" ? bytesOf(data) : data, null));
  } finally {
    files.close(fd);
  }
}

/** All that a guest could see of a tree, but for times and inode numbers. */
export function describeTree(tree: Tree): Record<string, string> {
  const seen: Record<string, string> = {};
  for (const { path, inode } of descendants(tree, { path: "/", inode: directoryAt(tree, ROOT_INO) })) {
    const body = inode.kind === "file" ? Buffer.from(copyContent(inode.content)).toString("latin1") : "";
    const target = inode.kind === "symlink" ? inode.target : "";
    seen[path] = `${inode.kind} ${inode.mode.toString(8)} ${statOf(inode).nlink} ${target}${body}`;
  }
  return seen;
}

// Few names, so that operations keep meeting one another's results. Nothing here can lead out of the start folder.
const name = fc.constantFrom("a", "a", "b", "b", "é");
const plainPath = fc.oneof(
  name,
  name,
  fc.array(name, { minLength: 2, maxLength: 3 }).map((names) => names.join("/")),
);
const path = fc.tuple(plainPath, fc.constantFrom("", "", "", "", "", "", "/", "/.")).map((parts) => parts.join(""));
const size = fc.constantFrom(0, 1, 5, 300, 65535, 65536, 65537, 140_000);

export const randomStep = fc.record({
  type: fc.constantFrom(
    ...(["write", "write", "write", "mkdir", "mkdir", "rename", "rename"] as const),
    ...(["rmdir", "unlink", "link", "symlink", "truncate", "chmod"] as const),
  ),
  path,
  other: path,
  flags: fc.constantFrom(
    O_WRONLY | O_CREAT,
    O_RDWR,
    O_WRONLY | O_APPEND,
    O_RDWR | O_CREAT | O_TRUNC,
    O_WRONLY | O_CREAT | O_EXCL,
  ),
  size,
  position: fc.option(size),
  byte: fc.nat(255),
});
export type Step = typeof randomStep extends fc.Arbitrary<infer Value> ? Value : never;
export const randomSteps = fc.array(randomStep, { maxLength: 40, size: "max" });

export function perform(files: ProcessFiles, { type, path, other, flags, size, position, byte }: Step): unknown {
  return outcome(() => {
    if (type === "mkdir" || type === "rmdir" || type === "unlink") return files[type](path);
    if (type === "rename" || type === "link" || type === "symlink") return files[type](other, path);
    if (type === "chmod") return files.setAttributes(path, { mode: 0o700 | (byte & 0o77) });
    const fd = files.open(path, flags);
    try {
      if (type === "truncate") return files.truncate(fd, size);
      return finish(files.get(fd).write(new Uint8Array(size).fill(byte), position));
    } finally {
      files.close(fd);
    }
  });
}

export function treeAfter(steps: Step[], start = initialTree()): Tree {
  const files = newProcess(new FileSystem(start, LIMITS));
  for (const step of steps) perform(files, step);
  return files.fs.tree;
}
