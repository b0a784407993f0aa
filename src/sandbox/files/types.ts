/** File contents by path. Text is stored as UTF-8. */
export type FileMap = Record<string, string | Uint8Array>;

export interface FileInfo {
  /** Absolute. */
  path: string;
  type: "file" | "directory" | "symlink";
  /** In bytes; 0 for a folder. */
  size: number;
  /** Permission bits, such as 0o644. */
  mode: number;
  /** In ms since 1970. */
  modifiedAt: number;
}

export interface Match {
  /** Absolute. */
  path: string;
  /** Counted from 1. */
  line: number;
  /** The line without its ending. Of a longer one than `maxLineLength`, that much around the first match. */
  text: string;
}

export interface FileEvent {
  type: "added" | "modified" | "removed";
  /** Absolute. */
  path: string;
}

/**
 * A sandbox's files. Relative paths start at `/workspace`, bytes are copied in and out, and permission bits bind only
 * guests. A call that fails changes nothing.
 *
 * A `glob` with a slash is matched against the path below the folder, and one without against the name alone.
 */
export interface Files {
  read(path: string): Promise<string>;
  read(path: string, options: { as: "bytes" }): Promise<Uint8Array>;
  /** The file as it is now, a piece at a time, for one that may be large. */
  read(path: string, options: { as: "stream" }): Promise<ReadableStream<Uint8Array<ArrayBuffer>>>;
  /** Makes the parents. A map is written whole or not at all. */
  write(path: string, data: string | Uint8Array, options?: { mode?: number }): Promise<void>;
  write(files: FileMap): Promise<void>;
  /** `find` must occur exactly once. */
  edit(path: string, edit: { find: string; replace: string }): Promise<void>;
  /** In name order. A `glob` with `/` or `**` implies `recursive`. Links to folders are listed but not entered. */
  list(path?: string, options?: { recursive?: boolean; glob?: string }): Promise<FileInfo[]>;
  /** Describes a symbolic link itself, not its target. */
  stat(path: string): Promise<FileInfo>;
  /** Whether `stat` would succeed. */
  exists(path: string): Promise<boolean>;
  /** Makes the parents. The folder may exist already. */
  mkdir(path: string): Promise<void>;
  /** Makes the parents of `to`, and replaces a file or an empty folder there. */
  rename(from: string, to: string): Promise<void>;
  /** Makes the parents. A relative `target` starts at the link's folder. */
  symlink(target: string, path: string): Promise<void>;
  /** A folder that is not empty needs `recursive`. */
  remove(path: string, options?: { recursive?: boolean }): Promise<void>;
  /** A folder in or out: a path on Node, a directory handle in a browser. `ignore` takes globs. */
  upload(source: string | FileSystemDirectoryHandle, target: string, options?: { ignore?: string[] }): Promise<void>;
  download(source: string, target: string | FileSystemDirectoryHandle): Promise<void>;
  /** The lines that contain `query` literally. Binary files are passed over. */
  search(query: string, options?: SearchOptions): Promise<Match[]>;
  /** Reports changes at or below `path`, which need not exist yet. Returns the function that stops watching. */
  watch(path: string, listener: (event: FileEvent) => void): () => void;
  /** A checkpoint for `changes`, in constant time. */
  mark(): Promise<string>;
  changes(options?: ChangesOptions): Promise<Changes>;
}

export interface SearchOptions {
  path?: string;
  glob?: string;
  /** 10 000. */
  maxMatches?: number;
  /** 65 536. */
  maxLineLength?: number;
}

export interface ChangesOptions {
  /** A mark or a snapshot. By default, the sandbox's creation. */
  since?: string;
  /** Only this file or folder. */
  path?: string;
  /** Makes the patch an excerpt to show: cut at this length, and without binary content. */
  maxPatchLength?: number;
}

/** Files and links, by their paths from `/workspace`, less those in `.git`. `git apply` takes the patch. */
export interface Changes {
  added: string[];
  modified: string[];
  removed: string[];
  /** For changes of over 32 MiB, without `maxPatchLength`, it is worked out in one go when it is first read. */
  patch: string;
  /** With `maxPatchLength`: whether the patch was cut. */
  truncated?: boolean;
}
