import { legacyHookDecode } from "@exodus/bytes/encoding-browser.js";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { type Content, copyContent, equalContent } from "../../../fs/content.ts";
import { attempt } from "../../../fs/errno.ts";
import type { Process } from "../../../worker/syscalls.ts";
import { BuildError, placeOf } from "./problem.ts";

const LOOKUP_UNITS = 1000;
const UNITS_PER_BYTE = 10;

/** Each module's build reads the same few manifests. */
const parsed = new WeakMap<Content, unknown>();

/**
 * Reads files for one piece of work, and remembers every answer, those about missing files too. The work's result holds
 * for as long as they all do. That is the whole of both the build's cache and its watcher.
 */
export class Inputs {
  readonly #process: Process;
  readonly #checks = new Map<string, () => boolean>();

  constructor(process: Process) {
    this.#process = process;
  }

  get size(): number {
    return this.#checks.size;
  }

  get haveChanged(): boolean {
    this.#process.charge(this.#checks.size * LOOKUP_UNITS);
    return [...this.#checks.values()].some((holds) => !holds());
  }

  /** From now on this changes whenever the other does. */
  include(other: Inputs): void {
    for (const [key, check] of other.#checks) if (!this.#checks.has(key)) this.#checks.set(key, check);
  }

  kindOf(path: string): "file" | "directory" | undefined {
    return this.#ask(`kind ${path}`, () => this.#process.files.kindOf(path));
  }

  realpath(path: string): string {
    return this.#ask(`real ${path}`, () => attempt(() => this.#process.files.realpath(path))) ?? path;
  }

  namesIn(folder: string): string[] {
    const list = (): string[] => attempt(() => this.#process.files.readdir(folder))?.map(([name]) => name) ?? [];
    return this.#ask(`names ${folder}`, list, (one, other) => one.join("/") === other.join("/"));
  }

  content(path: string): Content | undefined {
    return this.#ask(
      `content ${path}`,
      () => attempt(() => this.#process.files.contentOf(path)),
      (one, other) => one === other || (!!one && !!other && equalContent(one, other)),
    );
  }

  /** UTF-8, unless a byte order mark says UTF-16, as Windows tools write it. */
  text(path: string): string {
    const content = this.content(path);
    if (!content) throw new BuildError(`Could not read ${path}.`);
    this.#process.charge(content.size * UNITS_PER_BYTE);
    const release = this.#process.memory.hold(content.size * 2);
    try {
      return legacyHookDecode(copyContent(content));
    } finally {
      release();
    }
  }

  /** With comments and trailing commas, as tsconfig.json has them. Undefined if there is no such file. */
  json<Shape>(path: string): Shape | undefined {
    const content = this.content(path);
    if (!content || parsed.has(content)) return content && (parsed.get(content) as Shape);
    const text = this.text(path);
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [first] = errors;
    if (first) {
      const words = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
      throw new BuildError(`Invalid JSON: ${words.toLowerCase()}.`, placeOf(path, text, first.offset));
    }
    parsed.set(content, value);
    return value as Shape;
  }

  #ask<Answer>(key: string, ask: () => Answer, equals: (one: Answer, other: Answer) => boolean = Object.is): Answer {
    this.#process.charge(LOOKUP_UNITS);
    const answer = ask();
    if (!this.#checks.has(key)) this.#checks.set(key, () => equals(answer, ask()));
    return answer;
  }
}
