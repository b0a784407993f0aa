import type { Content } from "../../../fs/content.ts";
import { O_APPEND } from "../../../fs/open-flags.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { encode } from "../../kit/text.ts";
import { fatal } from "../failures.ts";
import { foldersOf } from "../paths.ts";
import { hideSecrets } from "../secrets.ts";
import type { Session } from "../session.ts";
import { isId, NO_ID, type Person, spellPerson } from "./formats.ts";

export const HEADS = "refs/heads/";
export const TAGS = "refs/tags/";
export const REMOTES = "refs/remotes/";

export interface RefChange {
  readonly old: string;
  readonly id: string;
  readonly message: string;
  readonly line: string;
}

/** The rules of `git check-ref-format`, which also keep a name from leaving its folder. */
export const isRefName = (name: string): boolean =>
  !/^$|^@$|[^!-~\u0080-\uffff]|[~^:?*[\\]|\.\.|@\{|(^|\/)[./]|\.lock(\/|$)|[./]$/.test(name);

export const isFullRefName = (name: string): boolean => /^(refs\/|([A-Z_]+_)?HEAD$)/.test(name) && isRefName(name);

export const shortRef = (name: string): string => name.replace(/^refs\/(heads\/|tags\/|remotes\/)?/, "");

/** The full names that a short one can mean, the first of which wins. */
export const meaningsOf = (name: string): string[] => [
  name,
  `refs/${name}`,
  TAGS + name,
  HEADS + name,
  REMOTES + name,
  `${REMOTES}${name}/HEAD`,
];

/** Loose and packed refs, and their logs. */
export class Refs {
  readonly #git: Session;
  readonly #folder: string;
  /** Who is making a change, or nobody if no logs are kept. */
  readonly #actor: () => Person | undefined;
  #packed: [Content | undefined, Map<string, string>] = [undefined, new Map()];

  constructor(git: Session, folder: string, actor: () => Person | undefined) {
    this.#git = git;
    this.#folder = folder;
    this.#actor = actor;
  }

  /** The ref that a symbolic one leads to, or else the same name. */
  follow(name: string): string {
    let target = name;
    for (let depth = 0; depth < 5; depth++) {
      const next = /^ref: (.*)/.exec(this.#loose(target) ?? "")?.[1];
      if (!next) break;
      target = next;
    }
    return target;
  }

  get(name: string): string | undefined {
    const target = this.follow(name);
    const id = this.#loose(target)?.slice(0, NO_ID.length) ?? this.#readPacked().get(target);
    if (id !== undefined && !isId(id)) throw fatal(`the ref ${target} is corrupt`);
    return id;
  }

  expand(name: string): string | undefined {
    return meaningsOf(name).find((full) => this.get(full));
  }

  /** Those in a folder such as `refs/tags/`, in order. */
  *list(prefix = "refs/"): Task<Map<string, string>> {
    const names = new Set([...this.#readPacked().keys()].filter((name) => name.startsWith(prefix)));
    for (const pending = [prefix.slice(0, -1)]; pending.length > 0; ) {
      const name = pending.pop() as string;
      if (this.#git.inodeAt(this.#pathOf(name))?.kind !== "directory") names.add(name);
      else for (const child of this.#git.namesIn(this.#pathOf(name))) pending.push(`${name}/${child}`);
      yield* this.#git.work(0);
    }
    const refs = new Map<string, string>();
    for (const name of yield* this.#git.sorted(names)) {
      const id = name.startsWith(prefix) && this.get(name);
      if (id) refs.set(name, id);
      yield* this.#git.work(0);
    }
    return refs;
  }

  /** Follows a symbolic ref. It fails if another process has changed the ref from `old`. */
  *set(name: string, id: string, message?: string, old = this.get(name) ?? NO_ID): Task<void> {
    const target = this.follow(name);
    if (old === NO_ID) yield* this.makeRoom(target);
    yield* this.#git.replace(this.#pathOf(target), `${id}\n`, () => {
      if ((this.get(target) ?? NO_ID) !== old)
        throw fatal(`cannot lock ref '${name}': another git process has changed it`);
    });
    if (message === undefined) return;
    if (old !== id && !target.startsWith(TAGS)) yield* this.log(target, old, id, message);
    if (this.follow("HEAD") === target && (target !== "HEAD" || old === id)) yield* this.log("HEAD", old, id, message);
  }

  /** Points the ref itself at another ref, or at an id. */
  *point(name: string, target: string, message?: string): Task<void> {
    if (!isId(target) && !isFullRefName(target)) throw fatal(`'${target}' is not a valid ref name`);
    const old = this.get(name);
    yield* this.#git.replace(this.#pathOf(name), `${isId(target) ? "" : "ref: "}${target}\n`);
    const id = this.get(name);
    if (message && id) yield* this.log(name, old, id, message);
  }

  *delete(name: string): Task<void> {
    if (this.#readPacked().has(name)) {
      const path = this.#pathOf("packed-refs");
      const records = (this.#git.readText(path) ?? "").split(/^(?!\^)/m);
      yield* this.#git.replace(path, records.filter((record) => record.split(/[ \n]/)[1] !== name).join(""));
    }
    for (const top of ["", "logs/"]) {
      this.#git.remove(this.#pathOf(top + name));
      this.#git.prune(this.#pathOf(top + name), this.#pathOf(top + name.split("/", 2).join("/")));
    }
  }

  *rename(from: string, to: string): Task<void> {
    const [id, changes] = [this.get(from) as string, this.history(from)];
    yield* this.delete(from);
    try {
      yield* this.set(to, id);
    } catch (error) {
      yield* this.set(from, id);
      yield* this.setHistory(from, changes);
      throw error;
    }
    yield* this.setHistory(to, changes);
  }

  *log(name: string, old: string | undefined, id: string, message: string): Task<void> {
    const actor = this.#actor();
    if (!actor) return;
    const line = `${old ?? NO_ID} ${id} ${spellPerson(actor)}\t${hideSecrets(this.#git.tool.process, message).replaceAll("\n", " ")}\n`;
    yield* this.#git.write(this.#pathOf(`logs/${name}`), encode(line), O_APPEND);
  }

  /** The latest change comes first. */
  history(name: string): RefChange[] {
    const lines = (this.#git.readText(this.#pathOf(`logs/${name}`)) ?? "").split("\n");
    return lines
      .map((line) => ({ old: line.slice(0, 40), id: line.slice(41, 81), message: line.split(/\t(.*)/)[1] ?? "", line }))
      .filter(({ id }) => isId(id))
      .reverse();
  }

  setHistory(name: string, changes: readonly RefChange[]): Task<void> {
    return this.#git.replace(
      this.#pathOf(`logs/${name}`),
      changes
        .map(({ line }) => `${line}\n`)
        .reverse()
        .join(""),
    );
  }

  /** Fails unless a ref of this name could be made. */
  *makeRoom(name: string): Task<void> {
    if (!isFullRefName(name)) throw fatal(`'${name}' is not a valid ref name`);
    const clash = foldersOf(name).find((above) => this.get(above)) ?? [...(yield* this.list(`${name}/`)).keys()][0];
    if (clash) throw fatal(`cannot lock ref '${name}': '${clash}' exists; cannot create '${name}'`);
    if (this.#git.inodeAt(this.#pathOf(name))?.kind === "directory") yield* this.#git.removeAll(this.#pathOf(name));
  }

  #pathOf(name: string): string {
    return `${this.#folder}/${name}`;
  }

  #loose(name: string): string | undefined {
    return isFullRefName(name) ? this.#git.readText(this.#pathOf(name)) || undefined : undefined;
  }

  #readPacked(): Map<string, string> {
    const content = this.#git.contentOf(this.#pathOf("packed-refs"));
    if (content !== this.#packed[0]) {
      const lines = (this.#git.readText(this.#pathOf("packed-refs")) ?? "").matchAll(/^([\da-f]{40}) (refs\/.*)$/gm);
      this.#packed = [content, new Map(Array.from(lines, ([, id = "", name = ""]) => [name, id]))];
    }
    return this.#packed[1];
  }
}
