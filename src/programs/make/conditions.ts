import type { Task } from "../../worker/syscalls.ts";
import type { Expander } from "./expand.ts";
import type { Scope } from "./variables.ts";
import { MakeFailure, splitArguments } from "./words.ts";

const DIRECTIVE = /^(else\b\s*)?(?:(ifn?eq|ifn?def|endif)(?:\s+|(?=\()|$)(.*))?$/s;

/** The conditionals that are open at a point of one makefile. */
export class Conditions {
  /** "done" is for one whose branch has been taken, or that lies in a part that is skipped. */
  readonly #open: ("taking" | "seeking" | "done")[] = [];
  readonly #expander: Expander;
  readonly #scope: Scope;

  constructor(expander: Expander, scope: Scope) {
    this.#expander = expander;
    this.#scope = scope;
  }

  get isSkipping(): boolean {
    return (this.#open.at(-1) ?? "taking") !== "taking";
  }

  /** False if the line is no conditional directive. */
  *read(line: string): Task<boolean> {
    const [whole, isElse, name, text = ""] = DIRECTIVE.exec(line) ?? [];
    if (!whole) return false;
    if (!isElse && name !== "endif") {
      this.#open.push(this.isSkipping ? "done" : (yield* this.#holds(name, text)) ? "taking" : "seeking");
      return true;
    }
    const state = this.#open.pop();
    if (!state) throw new MakeFailure(`extraneous '${isElse ? "else" : "endif"}'`, this.#expander.place);
    if (isElse) this.#open.push(state !== "seeking" ? "done" : (yield* this.#holds(name, text)) ? "taking" : "seeking");
    return true;
  }

  finish(): void {
    if (this.#open.length > 0) throw new MakeFailure("missing 'endif'", this.#expander.place);
  }

  *#holds(name: string | undefined, text: string): Task<boolean> {
    if (name === undefined) return true;
    const expand = (part: string): Task<string> => this.#expander.expand(part, this.#scope);
    const isNegated = name.startsWith("ifn");
    if (name.endsWith("def")) return Boolean(this.#scope.find((yield* expand(text)).trim())?.value) !== isNegated;
    const quoted = /^(["'])(.*?)\1\s+(["'])(.*)\3$/s.exec(text);
    const [first, second] = quoted
      ? [quoted[2], quoted[4]]
      : /^\(.*\)$/s.test(text)
        ? splitArguments(text.slice(1, -1), 2)
        : [];
    if (first === undefined || second === undefined)
      throw new MakeFailure("invalid syntax in conditional", this.#expander.place);
    const left = yield* expand(quoted ? first : first.trimEnd());
    return (left === (yield* expand(quoted ? second : second.trimStart()))) !== isNegated;
  }
}
