import { attempt } from "../../../fs/errno.ts";
import { O_APPEND, O_CREAT, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY } from "../../../fs/open-flags.ts";
import { Failure, orFail } from "../../../programs/kit/messages.ts";
import type { OpenFile, Task } from "../../../worker/syscalls.ts";
import { expandFields, expandText } from "../expansion/expand.ts";
import type { Redirection } from "../syntax/ast.ts";
import { Document } from "./document.ts";
import { FIRST_PRIVATE_FD } from "./processes.ts";
import type { Shell } from "./shell.ts";

const OPEN_UNITS = 5000;

function openFlags(operator: string): number {
  if (operator === "<") return O_RDONLY;
  return O_CREAT | (operator === "<>" ? O_RDWR : O_WRONLY | (operator.endsWith(">>") ? O_APPEND : O_TRUNC));
}

/** The redirections of one command, which can be undone. */
export class Redirections {
  readonly #shell: Shell;
  readonly #undo: ((restores?: boolean) => void)[] = [];
  /** With nothing to follow in the process, the old files are let go at once. */
  readonly #isFinal: boolean;

  constructor(shell: Shell, isFinal: boolean) {
    this.#shell = shell;
    this.#isFinal = isFinal;
  }

  /** False, after a message, if one fails. */
  *apply(redirections: readonly Redirection[]): Task<boolean> {
    try {
      for (const redirection of redirections) yield* this.#applyOne(redirection);
      return true;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      yield* this.#shell.warn(error.message);
      return false;
    }
  }

  finish(restores = true): void {
    for (const undo of this.#undo.splice(0).reverse()) undo(restores && !this.#shell.isReplaced);
  }

  #save(fd: number): void {
    if (!this.#isFinal) this.#undo.push(orFail("redirection error", () => this.#shell.process.files.save(fd)));
  }

  /** A name in place of a number gets a new descriptor, which lasts. */
  #assign(fd: number | string, file: OpenFile): void {
    const { process, variables } = this.#shell;
    if (typeof fd === "number") orFail(`${fd}`, () => process.files.assign(fd, file));
    else variables.set(fd, String(orFail(fd, () => process.files.adopt(file, FIRST_PRIVATE_FD))));
  }

  *#applyOne({ fd: given, operator, target, body }: Redirection): Task<void> {
    const shell = this.#shell;
    const { files } = shell.process;
    const fd = given ?? (operator.startsWith("<") ? 0 : 1);
    if (operator.startsWith("<<")) {
      const text = yield* expandText(shell, body ?? target);
      if (typeof fd === "number") this.#save(fd);
      return this.#assign(fd, new Document(shell, body ? text : `${text}\n`));
    }
    const [path, extra] = yield* expandFields(shell, target);
    const copies = operator.endsWith("&") && /^(\d+-?|-)$/.test(path ?? "");
    if (path === undefined || extra !== undefined || (operator.endsWith("&") && !copies && fd !== 1)) {
      throw new Failure(`${target.raw}: ambiguous redirect`);
    }
    if (typeof fd === "number") this.#save(fd);
    if (copies) return this.#copy(fd, path);
    const isBoth = operator.includes("&");
    if (isBoth) this.#save(2);
    const flags = openFlags(operator);
    if (
      shell.options.has("noclobber") &&
      flags & O_TRUNC &&
      operator !== ">|" &&
      attempt(() => files.stat(path))?.kind === "file"
    ) {
      throw new Failure(`${path}: cannot overwrite existing file`);
    }
    if (/^\/dev\/(tcp|udp)\//.test(path)) throw new Failure(`${path}: Network is unreachable`);
    shell.process.charge(OPEN_UNITS);
    const opened = orFail(path, () => files.open(path, flags));
    try {
      this.#assign(fd, files.get(opened));
      if (isBoth) this.#assign(2, files.get(opened));
    } finally {
      if (opened !== fd && !(isBoth && opened === 2)) files.close(opened);
    }
  }

  #copy(fd: number | string, source: string): void {
    const { process, variables } = this.#shell;
    const from = source === "-" ? Number(typeof fd === "number" ? fd : variables.get(fd)) : Number.parseInt(source, 10);
    if (source !== "-")
      this.#assign(
        fd,
        orFail(`${from}`, () => process.files.get(from)),
      );
    if (source === "-" || (source.endsWith("-") && from !== fd)) attempt(() => process.files.close(from));
  }
}
