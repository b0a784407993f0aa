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
  /** The whole line, without its ending. */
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
  /** The lines that contain `query` literally, up to `maxMatches` (10 000). Binary files are passed over. */
  search(query: string, options?: { path?: string; glob?: string; maxMatches?: number }): Promise<Match[]>;
  /** Reports changes at or below `path`, which need not exist yet. Returns the function that stops watching. */
  watch(path: string, listener: (event: FileEvent) => void): () => void;
  /** A checkpoint for `changes`, in constant time. */
  mark(): Promise<string>;
  /** Since a mark or a snapshot, else since creation. `path` narrows it to a file or a folder. */
  changes(options?: { since?: string; path?: string }): Promise<Changes>;
}

/** Files and links, by their paths from `/workspace`, less those in `.git`. `git apply` takes the patch. */
export interface Changes {
  added: string[];
  modified: string[];
  removed: string[];
  patch: string;
}
