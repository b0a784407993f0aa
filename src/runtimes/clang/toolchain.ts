import { SandboxError } from "../../errors.ts";
import { FileSystem } from "../../fs/file-system.ts";
import { initialTree } from "../../fs/initial-tree.ts";
import { applyOperation, type FileToWrite } from "../../fs/operations.ts";
import type { Tree } from "../../fs/tree.ts";
import { ModuleError } from "../../limits/wasm/reader.ts";
import { type Loader, Loading, type Task } from "../../worker/syscalls.ts";
import { compileBytes, type Executable } from "../wasi/compile.ts";
import { withDeepStack } from "./deep-stack.ts";
import exceptions from "./guest/exceptions.cpp?raw";
import everything from "./guest/stdc++.h?raw";
import support from "./guest/support.c?raw";

/** LLVM as one program, and its headers and libraries as a tree that belongs to no sandbox. */
export interface Toolchain {
  readonly executable: Executable;
  readonly tree: Tree;
}

export const SCRATCH = "/var/tmp";
export const OWN_SOURCES = "/usr/lib/sandglass";
/** What the tools see of the tree. */
export const MOUNTS: readonly string[] = ["/usr/include", "/usr/lib", SCRATCH];
/** In the order in which a C++ compile searches them. */
export const INCLUDE_FOLDERS: readonly string[] = ["/usr/include/c++/v1", "/usr/include", "/usr/include/wasm32-wasip1"];

const OWN_FILES = {
  "/usr/include/c++/v1/bits/stdc++.h": everything,
  [`${OWN_SOURCES}/support.c`]: support,
  [`${OWN_SOURCES}/exceptions.cpp`]: exceptions,
};
/** Far from a sandbox's own numbers, since the compiler tells files apart by them. */
const FIRST_INO = 2 ** 40;
const BLOCK_BYTES = 512;
const REGULAR_FILE = "0";

/** A file's time is part of what a precompiled header is checked against, so it never moves. */
export function privateFileSystem(tree: Tree, roomBytes: number): FileSystem {
  return new FileSystem(tree, { diskBytes: tree.bytes + roomBytes, maxFiles: tree.files + 10_000, now: () => 0 });
}

/** The peer's archive is pinned, and has only plain headers. A general reader would need promises. */
function filesIn(archive: Uint8Array): FileToWrite[] {
  const decoder = new TextDecoder();
  const field = (at: number, length: number): string =>
    decoder.decode(archive.subarray(at, at + length)).split("\0")[0] as string;
  const files: FileToWrite[] = [];
  for (let at = 0; archive[at]; ) {
    const [start, size] = [at + BLOCK_BYTES, Number.parseInt(field(at + 124, 12), 8)];
    if (field(at + 156, 1) === REGULAR_FILE)
      files.push({ path: `/usr/${field(at, 100)}`, bytes: archive.subarray(start, start + size) });
    at = start + Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES;
  }
  return files;
}

function treeOf(archive: Uint8Array): Tree {
  const fs = privateFileSystem({ ...initialTree(), nextIno: FIRST_INO }, Number.POSITIVE_INFINITY);
  const own = Object.entries(OWN_FILES).map(([path, text]) => ({ path, bytes: new TextEncoder().encode(text) }));
  applyOperation(fs, { type: "write", files: [...filesIn(archive), ...own] });
  applyOperation(fs, { type: "mkdir", path: SCRATCH });
  return fs.tree;
}

function* load(loader: Loader, id: string): Task<Toolchain> {
  const { assets } = loader;
  const [compiler, sysroot] = [`${id}#compiler`, `${id}#sysroot`] as const;
  assets.request(sysroot);
  try {
    // The compiler recurses as deep as a source nests.
    const executable = yield* compileBytes(loader, yield* withDeepStack(yield* assets.load(compiler)));
    return { executable, tree: treeOf(yield* assets.load(sysroot)) };
  } catch (error) {
    if (!(error instanceof ModuleError)) throw error;
    throw new SandboxError("unavailable", `Could not compile the compiler of @yowasp/clang: ${error.message}`, {
      hint: "Install it again, and allow 'wasm-unsafe-eval' in the page's Content-Security-Policy.",
    });
  } finally {
    assets.forget(compiler);
    assets.forget(sysroot);
  }
}

let loading: Loading<Toolchain> | undefined;

export function loadToolchain(loader: Loader, id: string): Task<Toolchain> {
  loading ??= new Loading(() => load(loader, id));
  return loading.result();
}
