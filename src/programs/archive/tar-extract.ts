import { attempt } from "../../fs/errno.ts";
import { O_CREAT, O_EXCL, O_WRONLY } from "../../fs/open-flags.ts";
import { isWithin, segmentsOf } from "../../fs/paths.ts";
import type { Task } from "../../worker/syscalls.ts";
import { makeFolders } from "../coreutils/files/create.ts";
import { canonical } from "../coreutils/files/paths.ts";
import { folderOf, statOrNothing } from "../coreutils/files/walk.ts";
import { Failure, orFail } from "../kit/messages.ts";
import { type Options, parseCount } from "../kit/options.ts";
import type { Tool } from "../kit/tool.ts";
import { pump, type Source, writingTo } from "./streams.ts";
import type { Member } from "./tar-format.ts";

/** Puts members in the working folder. None lands outside it, whether by its name or through a link. */
export class Extraction {
  readonly #tool: Tool;
  readonly #options: Options;
  readonly #stripped: number;
  /** Folders get their modes and times last, once they have been filled. */
  readonly #folders: [path: string, member: Member][] = [];

  constructor(tool: Tool, options: Options) {
    this.#tool = tool;
    this.#options = options;
    this.#stripped = parseCount(options.get("strip-components") ?? "0", "Invalid number of elements");
  }

  #pathOf(name: string): string {
    const names = segmentsOf(name);
    if (names.includes("..")) throw new Failure(`${name}: Member name contains '..'`);
    const path = names.slice(this.#stripped).join("/");
    const isInside = isWithin(this.#tool.process.files.cwd, canonical(this.#tool, folderOf(path), "m"));
    if (!isInside) throw new Failure(`${name}: Member would be outside the target folder`);
    return path;
  }

  #setAttributes(path: string, { mode, seconds }: Member): void {
    const { files } = this.#tool.process;
    const isLink = files.stat(path, false).kind === "symlink";
    const changes = {
      ...(!isLink && { mode: this.#options.has("p") ? mode : mode & ~files.umask & 0o777 }),
      ...(!this.#options.has("m") && { mtimeMs: Math.min(1000 * seconds, 8e15) }),
    };
    files.setAttributes(path, changes, false);
  }

  *add(member: Member, body: Source): Task<void> {
    const [tool, options, { name, type, target }] = [this.#tool, this.#options, member];
    const { files } = tool.process;
    const path = this.#pathOf(name);
    if (path === "") return;
    if (!"0125".includes(type)) throw new Failure(`${name}: Cannot create a file of type '${type}'`);
    const old = statOrNothing(tool, path, false);
    const staysFolder = old?.kind === "directory" && type === "5";
    if (old && !staysFolder) {
      if (options.has("skip-old-files")) return;
      if (options.has("k")) throw new Failure(`${name}: Cannot open: File exists`);
      orFail(`${name}: Cannot open`, () => (old.kind === "directory" ? files.rmdir(path) : files.unlink(path)));
    }
    if (!(yield* makeFolders(tool, type === "5" ? path : folderOf(path)))) return;
    if (type === "5") {
      tool.claim(200 + 2 * (name.length + path.length));
      this.#folders.push([path, member]);
      return;
    }
    if (type === "1")
      return orFail(`${name}: Cannot hard link to ‘${target}’`, () => files.link(this.#pathOf(target), path));
    if (type === "2") orFail(`${name}: Cannot create symlink to ‘${target}’`, () => files.symlink(target, path));
    else {
      const writer = tool.writerOf(orFail(`${name}: Cannot open`, () => files.open(path, O_WRONLY | O_CREAT | O_EXCL)));
      try {
        yield* pump(body, writingTo(writer));
      } finally {
        yield* tool.close(writer);
      }
    }
    this.#setAttributes(path, member);
  }

  finish(): void {
    for (const [path, member] of this.#folders.reverse()) {
      // A later member may have put a link in the folder's way.
      const isInside = attempt(() => isWithin(this.#tool.process.files.cwd, canonical(this.#tool, path, "e")));
      if (isInside) this.#setAttributes(path, member);
    }
  }
}
