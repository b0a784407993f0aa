import type { SandboxOptions } from "sandglass";
import type { PreviewMessageType } from "./preview-messages.ts";

// The shapes of `@webcontainer/api`, which users need not install. `conformity.ts` holds them to that package's own.

export interface FileSystemTree {
  [name: string]: DirectoryNode | FileNode | SymlinkNode;
}
export interface DirectoryNode {
  directory: FileSystemTree;
}
export interface FileNode {
  file: { contents: string | Uint8Array };
}
export interface SymlinkNode {
  file: { symlink: string };
}

export interface BootOptions {
  /** Has no effect, since no headers are needed. */
  coep?: "require-corp" | "credentialless" | "none";
  /** Makes `workdir` `/home/<name>`, in place of `/workspace`. */
  workdirName?: string;
  /** Gives "preview-message" a page's uncaught errors, and unless it is "exceptions-only" its `console.error` too. */
  forwardPreviewErrors?: boolean | "exceptions-only";
  /** For the sandbox behind it: `network` for a registry, `from`, `key`, `limits` and so on. */
  sandbox?: SandboxOptions;
}

export interface LoadFilesOptions {
  mountPoint?: string;
}

export interface ExportOptions {
  format?: "json" | "binary" | "zip";
  /** Globs of what to keep inside the excluded folders. */
  includes?: string[];
  excludes?: string[];
}

export interface SpawnOptions {
  cwd?: string;
  env?: Record<string, string | number | boolean>;
  output?: boolean;
  terminal?: { cols: number; rows: number };
}

export interface WebContainerProcess {
  exit: Promise<number>;
  input: WritableStream<string>;
  output: ReadableStream<string>;
  kill(): void;
  resize(dimensions: { cols: number; rows: number }): void;
}

export type Unsubscribe = () => void;
export type PortListener = (port: number, type: "open" | "close", url: string) => void;
export type ServerReadyListener = (port: number, url: string) => void;
export type ErrorListener = (error: { message: string }) => void;
export type PreviewMessageListener = (message: PreviewMessage) => void;

export interface BasePreviewMessage {
  previewId: string;
  port: number;
  pathname: string;
  search: string;
  hash: string;
}
export interface UncaughtExceptionMessage {
  type: PreviewMessageType.UncaughtException;
  message: string;
  stack: string | undefined;
}
export interface UnhandledRejectionMessage {
  type: PreviewMessageType.UnhandledRejection;
  message: string;
  stack: string | undefined;
}
export interface ConsoleErrorMessage {
  type: PreviewMessageType.ConsoleError;
  // biome-ignore lint/suspicious/noExplicitAny: as in the original, so that code for it compiles.
  args: any[];
  stack: string;
}
export type PreviewMessage = (UncaughtExceptionMessage | UnhandledRejectionMessage | ConsoleErrorMessage) &
  BasePreviewMessage;

export type BufferEncoding =
  "ascii" | "utf8" | "utf-8" | "utf16le" | "ucs2" | "ucs-2" | "base64" | "base64url" | "latin1" | "binary" | "hex";

export interface DirEnt<Name> {
  name: Name;
  isFile(): boolean;
  isDirectory(): boolean;
}

export interface IFSWatcher {
  close(): void;
}
export type FSWatchOptions =
  { encoding?: BufferEncoding | null; persistent?: boolean; recursive?: boolean } | string | null;
export type FSWatchCallback = (event: "rename" | "change", filename: string | Uint8Array) => void;

/** Every path, with or without a leading slash, starts at `workdir`. */
export interface FileSystemAPI {
  readdir(path: string, options: "buffer" | { encoding: "buffer"; withFileTypes?: false }): Promise<Uint8Array[]>;
  readdir(
    path: string,
    options?: { encoding?: BufferEncoding | null; withFileTypes?: false } | BufferEncoding | null,
  ): Promise<string[]>;
  readdir(path: string, options: { encoding: "buffer"; withFileTypes: true }): Promise<DirEnt<Uint8Array>[]>;
  readdir(path: string, options: { encoding?: BufferEncoding | null; withFileTypes: true }): Promise<DirEnt<string>[]>;
  readFile(path: string, encoding?: null): Promise<Uint8Array>;
  readFile(path: string, encoding: BufferEncoding): Promise<string>;
  writeFile(
    path: string,
    data: string | Uint8Array,
    options?: string | { encoding?: string | null } | null,
  ): Promise<void>;
  mkdir(path: string, options?: { recursive?: false }): Promise<void>;
  mkdir(path: string, options: { recursive: true }): Promise<string>;
  rm(path: string, options?: { force?: boolean; recursive?: boolean }): Promise<void>;
  rename(oldPath: string, newPath: string): Promise<void>;
  watch(filename: string, options?: FSWatchOptions, listener?: FSWatchCallback): IFSWatcher;
  watch(filename: string, listener?: FSWatchCallback): IFSWatcher;
}
