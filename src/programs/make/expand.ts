import { attempt } from "../../fs/errno.ts";
import { resolvePath } from "../../fs/paths.ts";
import type { Task } from "../../worker/syscalls.ts";
import type { Tool } from "../kit/tool.ts";
import { captureShell, wildcard } from "./system.ts";
import { TEXT_FUNCTIONS } from "./text-functions.ts";
import type { Scope } from "./variables.ts";
import {
  closingOf,
  findOutside,
  isPattern,
  MakeFailure,
  splitArguments,
  substitute,
  unescaped,
  wordsOf,
} from "./words.ts";

/** Each level is a few generator frames on the worker's own stack. */
const MAX_DEPTH = 200;
/** These choose which of their arguments to expand. */
const CONTROL_FUNCTIONS = /^(if|or|and|foreach|call)$/;
const OTHER_FUNCTIONS =
  /^(shell|wildcard|abspath|realpath|value|origin|flavor|eval|info|warning|error|file|guile|let|intcmp)$/;

/** Replaces the references to variables and functions in a text. */
export class Expander {
  /** Such as "Makefile:3", for messages. */
  place: string | undefined;
  readonly #tool: Tool;
  readonly #evaluate: (text: string, scope: Scope) => Task<void>;
  readonly #expanding = new Set<string>();
  #depth = 0;

  /** `evaluate` reads a text as part of the makefile. */
  constructor(tool: Tool, evaluate: (text: string, scope: Scope) => Task<void>) {
    this.#tool = tool;
    this.#evaluate = evaluate;
  }

  *expand(text: string, scope: Scope): Task<string> {
    if (++this.#depth > MAX_DEPTH) throw this.#tool.tooDeep("variables or functions are");
    let result = "";
    let start = 0;
    for (let at = text.indexOf("$"); at >= 0; at = text.indexOf("$", start)) {
      const isLong = text[at + 1] === "(" || text[at + 1] === "{";
      const end = isLong ? closingOf(text, at + 1) : at + 1;
      if (end < 0) throw new MakeFailure("unterminated variable reference", this.place);
      const inside = isLong ? text.slice(at + 2, end) : text.charAt(end);
      const value = inside === "$" ? "$" : yield* this.#reference(inside, scope);
      result += text.slice(start, at) + value;
      start = end + 1;
      this.#tool.ensureRoom(8 * result.length);
      if (this.#tool.spend(500 + 5 * (inside.length + value.length))) yield* this.#tool.pause();
    }
    this.#depth--;
    return result + text.slice(start);
  }

  *valueOf(name: string, scope: Scope): Task<string> {
    const holder = scope.holderOf(name);
    const variable = holder?.own.get(name);
    if (!variable?.isRecursive) return variable?.value ?? "";
    const outer = variable.extendsOuter && holder?.outer ? yield* this.valueOf(name, holder.outer) : "";
    if (this.#expanding.has(name))
      throw new MakeFailure(`Recursive variable '${name}' references itself (eventually)`, this.place);
    this.#expanding.add(name);
    const value = yield* this.expand(variable.value, scope);
    this.#expanding.delete(name);
    return outer ? `${outer} ${value}` : value;
  }

  /** The command that runs a line of shell. */
  *shellFor(line: string, scope: Scope): Task<string[]> {
    return [...wordsOf(yield* this.expand("$(SHELL) $(.SHELLFLAGS)", scope)), line];
  }

  *runShell(line: string, scope: Scope): Task<string> {
    const { code, text } = yield* captureShell(this.#tool, yield* this.shellFor(line, scope));
    scope.outermost.own.set(".SHELLSTATUS", { value: String(code), isRecursive: false, origin: "override" });
    return text;
  }

  *#reference(inside: string, scope: Scope): Task<string> {
    const [head = "", name = ""] = /^([a-z-]+)\s+/.exec(inside) ?? [];
    const rest = inside.slice(head.length);
    if (CONTROL_FUNCTIONS.test(name)) return yield* this.#control(name, rest, scope);
    if (OTHER_FUNCTIONS.test(name)) return yield* this.#other(name, yield* this.expand(rest, scope), scope);
    const change = TEXT_FUNCTIONS.get(name);
    if (change) return this.#apply(name, yield* this.#expandAll(splitArguments(rest, change.length), scope));
    const colon = findOutside(inside, ":");
    const equals = colon < 0 ? -1 : findOutside(inside, "=", colon);
    if (equals < 0)
      return yield* this.valueOf(inside.includes("$") ? yield* this.expand(inside, scope) : inside, scope);
    const parts = [inside.slice(0, colon), inside.slice(colon + 1, equals), inside.slice(equals + 1)];
    const [variable = "", from = "", to = ""] = yield* this.#expandAll(parts, scope);
    const value = yield* this.valueOf(variable, scope);
    return isPattern(from) ? substitute(from, to, value) : substitute(`%${unescaped(from)}`, `%${to}`, value);
  }

  *#expandAll(texts: readonly string[], scope: Scope): Task<string[]> {
    const values: string[] = [];
    for (const text of texts) values.push(yield* this.expand(text, scope));
    return values;
  }

  #apply(name: string, values: readonly string[]): string {
    const change = TEXT_FUNCTIONS.get(name) as (...texts: string[]) => string;
    if (values.length < change.length)
      throw new MakeFailure(`insufficient number of arguments (${values.length}) to function '${name}'`, this.place);
    // At worst the last argument's every word meets all of the others, and that is settled before any of it is done.
    const last = values.at(-1) as string;
    const others = values.slice(0, -1).join("").length;
    const size =
      4 * last.length + others * (name === "subst" ? last.split(values[0] || "\0").length : wordsOf(last).length);
    if (!name.startsWith("filter")) this.#tool.ensureRoom(2 * size);
    this.#tool.spend(20 * size);
    this.#tool.bill();
    return change(...values);
  }

  *#control(name: string, rest: string, scope: Scope): Task<string> {
    const [first = "", ...others] = splitArguments(rest, name === "if" || name === "foreach" ? 3 : Infinity);
    // A condition loses its spaces before it is expanded, so one that expands to a space is true.
    let value = yield* this.expand(first.trim(), scope);
    if (name === "foreach" || name === "call") value = value.trim();
    if (name === "if") return yield* this.expand(others[value ? 0 : 1] ?? "", scope);
    if (name === "foreach") {
      const results: string[] = [];
      let size = 0;
      for (const word of wordsOf(yield* this.expand(others[0] ?? "", scope))) {
        const result = yield* this.expand(others[1] ?? "", scope.with([[value, word]]));
        results.push(result);
        size += 40 + result.length;
        this.#tool.ensureRoom(2 * size);
        if (this.#tool.spend(1000 + result.length)) yield* this.#tool.pause();
      }
      return results.join(" ");
    }
    if (name === "call") {
      const values = yield* this.#expandAll(others, scope);
      if (TEXT_FUNCTIONS.has(value)) return this.#apply(value, values);
      // An inner call must not see the further arguments of the one around it.
      while (scope.find(String(values.length + 1))) values.push("");
      return yield* this.expand(
        scope.find(value)?.value ?? "",
        scope.with([value, ...values].map((each, at) => [String(at), each])),
      );
    }
    for (const other of others)
      if (Boolean(value) === (name === "and")) value = yield* this.expand(other.trim(), scope);
    return value;
  }

  *#other(name: string, text: string, scope: Scope): Task<string> {
    const tool = this.#tool;
    const { files } = tool.process;
    const variable = scope.find(text);
    if (name === "shell") return yield* this.runShell(text, scope);
    if (name === "wildcard") return (yield* wildcard(tool, wordsOf(text))).join(" ");
    if (name === "abspath")
      return wordsOf(text)
        .map((word) => resolvePath(files.cwd, word))
        .join(" ");
    if (name === "realpath")
      return wordsOf(text)
        .flatMap((word) => attempt(() => files.realpath(word)) ?? [])
        .join(" ");
    if (name === "value") return variable?.value ?? "";
    if (name === "origin") return variable?.origin ?? "undefined";
    if (name === "flavor") return variable ? (variable.isRecursive ? "recursive" : "simple") : "undefined";
    if (name === "eval") yield* this.#evaluate(text, scope);
    else if (name === "info") yield* tool.print(`${text}\n`);
    else if (name === "warning") yield* tool.printError(`${this.place ?? tool.name}: ${text}\n`);
    else
      throw new MakeFailure(
        name === "error" ? text : `the function '${name}' is not supported in this sandbox`,
        this.place,
      );
    return "";
  }
}
