import { type Content, readContent } from "../../fs/content.ts";
import { attempt } from "../../fs/errno.ts";
import type { Inode } from "../../fs/inode.ts";
import { O_CREAT, O_TRUNC, O_WRONLY } from "../../fs/open-flags.ts";
import { childPath, dirname } from "../../fs/paths.ts";
import type { Environment, ProcessFiles, Task } from "../../worker/syscalls.ts";
import { mergeSort } from "../kit/merge-sort.ts";
import { compareText, decode, encode } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import { CHUNK_BYTES, writeAll } from "../kit/writer.ts";

const CALL_UNITS = 3000;

/** One run of git: its files, output, fuel and memory. Paths are absolute. */
export class Session {
  readonly tool: Tool;
  readonly files: ProcessFiles;
  readonly env: Environment;
  /** The settings from `-c`. */
  readonly overrides: [key: string, value: string][] = [];
  /** The `.git` folder and work tree, where they were named. */
  place: { folder?: string | undefined; top?: string | undefined } = {};
  #held = 0;

  constructor(tool: Tool) {
    this.tool = tool;
    this.files = tool.process.files;
    this.env = tool.process.env;
  }

  *work(units: number): Task<void> {
    if (this.tool.spend(units)) yield* this.tool.pause();
  }

  /** Counts memory until the enclosing `scoped` task ends. */
  hold(bytes: number): void {
    this.#held += this.tool.claim(bytes);
  }

  *scoped<Result>(task: Task<Result>): Task<Result> {
    const before = this.#held;
    try {
      return yield* task;
    } finally {
      this.tool.release(this.#held - before);
      this.#held = before;
    }
  }

  say(line: string): Task<void> {
    return this.tool.print(`${line}\n`);
  }

  warn(line: string): Task<void> {
    return this.tool.printError(`${line}\n`);
  }

  /** Reports an error, and goes on to exit with 1 in the end. */
  complain(message: string): Task<void> {
    this.tool.status = 1;
    return this.warn(`error: ${message}`);
  }

  /** It does not follow a link at the end of the path. */
  inodeAt(path: string): Inode | undefined {
    this.tool.spend(CALL_UNITS);
    return attempt(
      () =>
        this.files.fs.locate(path.startsWith("/") ? path : childPath(this.files.cwd, path), { follow: false }).inode,
    );
  }

  contentOf(path: string): Content | undefined {
    this.tool.spend(CALL_UNITS);
    return this.files.kindOf(path) === "file" ? this.files.contentOf(path) : undefined;
  }

  *bytesOf(content: Content): Task<Uint8Array> {
    this.hold(content.size);
    const bytes = new Uint8Array(content.size);
    for (let at = 0; at < bytes.length; at += CHUNK_BYTES)
      yield* this.work(readContent(content, at, bytes.subarray(at, at + CHUNK_BYTES)));
    return bytes;
  }

  /** For the small files in which git keeps its state. */
  readText(path: string): string | undefined {
    const content = this.contentOf(path);
    if (!content) return undefined;
    this.tool.ensureRoom(8 * content.size);
    this.tool.spend(10 * content.size);
    return decode(this.files.readFile(path));
  }

  namesIn(folder: string): string[] {
    const names = this.files.kindOf(folder) === "directory" ? this.files.readdir(folder).map(([name]) => name) : [];
    this.tool.spend(CALL_UNITS + 100 * names.length);
    return names;
  }

  makeFolder(path: string): void {
    if (this.files.kindOf(path) === "directory") return;
    this.makeFolder(dirname(path));
    this.tool.spend(CALL_UNITS);
    this.files.mkdir(path);
  }

  *write(path: string, bytes: Uint8Array, flag: number = O_TRUNC, mode = 0o666): Task<void> {
    this.makeFolder(dirname(path));
    const fd = this.files.open(path, O_WRONLY | O_CREAT | flag, mode);
    try {
      yield* writeAll(this.tool.process, this.files.get(fd), bytes);
    } finally {
      if (!this.tool.process.ending) this.files.close(fd);
    }
  }

  /** Leaves the old file or the new one, wherever the run stops. `check` runs at the last moment. */
  *replace(path: string, data: string | Uint8Array, check?: () => void): Task<void> {
    const draft = childPath(dirname(path), `tmp_obj_${this.tool.process.pid}.lock`);
    try {
      yield* this.write(draft, typeof data === "string" ? encode(data) : data);
      check?.();
      this.files.rename(draft, path);
    } finally {
      attempt(() => this.files.unlink(draft));
    }
  }

  remove(path: string): void {
    if (this.inodeAt(path)) this.files.unlink(path);
  }

  *removeAll(path: string): Task<void> {
    if (this.inodeAt(path)?.kind !== "directory") return this.remove(path);
    for (const name of this.namesIn(path)) yield* this.removeAll(childPath(path, name));
    this.files.rmdir(path);
    yield* this.work(CALL_UNITS);
  }

  /** Removes the folders above `path` that are empty, up to `top`. */
  prune(path: string, top: string): void {
    for (let folder = dirname(path); folder.length > top.length; folder = dirname(folder)) {
      if (folder === this.files.cwd || attempt(() => this.files.rmdir(folder) ?? true) === undefined) return;
    }
  }

  sorted(texts: Iterable<string>): Task<string[]> {
    return mergeSort(this.tool, [...texts], compareText, 100);
  }

  /** Runs another program, and returns its exit code. */
  *run(argv: readonly string[], cwd: string, env: Environment = {}): Task<number> {
    const { process } = this.tool;
    yield* this.tool.flush();
    return (yield* process.join(process.spawn({ argv, cwd, env: { ...this.env, ...env } }))).code;
  }
}
