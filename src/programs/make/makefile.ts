import type { Task } from "../../worker/syscalls.ts";
import type { Tool } from "../kit/tool.ts";
import { Conditions } from "./conditions.ts";
import { Expander } from "./expand.ts";
import { normalName, type RecipeLine, Rules } from "./rules.ts";
import { isGlob, wildcard } from "./system.ts";
import { isStronger, type Origin, Scope } from "./variables.ts";
import { findOutside, isPattern, MakeFailure, stemOf, unescaped, withStem, wordsOf } from "./words.ts";

const MAX_NESTING = 50;
const UNSUPPORTED = /^(vpath|load|private|\.SECONDEXPANSION|\.RECIPEPREFIX|\.LOW_RESOLUTION_TIME)(?=[\s:=]|$)/;
const MODIFIERS = /^(?:(?:export|override)\s+(?![:+?!]*=))*/;

interface Assignment {
  readonly name: string;
  readonly operator: string;
  readonly value: string;
  readonly modifiers: string;
}

/** Nothing if the line is a rule, whose colon comes before any equals sign. */
export function assignmentIn(line: string): Assignment | undefined {
  const modifiers = MODIFIERS.exec(line)?.[0] ?? "";
  const at = findOutside(line, ":=");
  const colons = /^:{0,2}=/.exec(line.slice(at))?.[0];
  if (at < 0 || !colons) return undefined;
  const start = colons === "=" && /[+?!]/.test(line.charAt(at - 1)) ? at - 1 : at;
  const end = at + colons.length;
  return {
    name: line.slice(modifiers.length, start).trim(),
    operator: line.slice(start, end),
    value: line.slice(end).trimStart(),
    modifiers,
  };
}

function withoutComment(line: string): string {
  let at = findOutside(line, "#");
  while (at > 0 && line[at - 1] === "\\") at = findOutside(line, "#", at + 1);
  return (at < 0 ? line : line.slice(0, at)).replaceAll("\\#", "#");
}

const continues = (line: string): boolean => (line.length - line.replace(/\\+$/, "").length) % 2 === 1;

/** Reads makefiles into variables and rules. */
export class Makefile {
  readonly globals = new Scope();
  readonly rules = new Rules();
  readonly expander: Expander;
  /** Whether each variable goes into a recipe's environment, where a makefile has said. "" is for all. */
  readonly exports = new Map<string, boolean>();
  /** The files that `include` named, and whether each must exist. */
  readonly included = new Map<string, boolean>();
  readonly #tool: Tool;
  #nesting = 0;

  constructor(tool: Tool) {
    this.#tool = tool;
    this.expander = new Expander(tool, (text, scope) =>
      this.read(text, this.expander.place?.split(":")[0] ?? "eval", scope),
    );
  }

  *readFile(path: string): Task<void> {
    const reader = this.#tool.mustOpen(path);
    const text = yield* reader.allText();
    reader.close();
    yield* this.assign({ name: "MAKEFILE_LIST", operator: "+=", value: path, modifiers: "" }, "file");
    yield* this.read(text.replace(/^\ufeff/, ""), path);
  }

  *read(text: string, file: string, scope = this.globals): Task<void> {
    if (++this.#nesting > MAX_NESTING) throw this.#tool.tooDeep("makefiles are");
    const lines = text.split(/\r?\n/);
    const conditions = new Conditions(this.expander, scope);
    let recipe: RecipeLine[] | undefined;
    for (let at = 0; at < lines.length; ) {
      const place = file === "<builtin>" ? file : `${file}:${at + 1}`;
      const pieces = [lines[at++] as string];
      while (continues(pieces.at(-1) as string) && at < lines.length) pieces.push(lines[at++] as string);
      this.expander.place = place;
      this.#tool.claim(100 + 4 * pieces.join("").length);
      if (this.#tool.spend(3000 * pieces.length)) yield* this.#tool.pause();
      if (recipe && pieces[0]?.startsWith("\t")) {
        // The shell gets the line as it was written, but for the tabs.
        if (!conditions.isSkipping)
          recipe.push({ text: pieces.map((piece) => piece.replace(/^\t/, "")).join("\n"), place });
        continue;
      }
      const whole = pieces
        .map((piece, index) => (index < pieces.length - 1 ? piece.slice(0, -1).trim() : piece.trimStart()))
        .join(" ");
      const line = withoutComment(whole).trimStart();
      const definition = /^((?:(?:export|override)\s+)*)define\s+(\S+?)\s*([:+?!]*=)?\s*$/.exec(line);
      const body = definition ? bodyOfDefine(lines, at, place) : [];
      if (definition) at += body.length + 1;
      if (!line.trim() || (yield* conditions.read(line.trim())) || conditions.isSkipping) continue;
      const [, modifiers = "", name, operator = "="] = definition ?? [];
      const assignment =
        name === undefined ? assignmentIn(line) : { name, operator, modifiers, value: body.join("\n") };
      if (UNSUPPORTED.test(line))
        throw new MakeFailure(`${UNSUPPORTED.exec(line)?.[0]} is not supported in this sandbox`, place);
      if (assignment) yield* this.assign(assignment, "file", scope);
      recipe =
        assignment || (yield* this.#directive(line, scope))
          ? undefined
          : yield* this.#rule(whole, scope, place, pieces[0] as string);
    }
    conditions.finish();
    this.#nesting--;
  }

  /** `into` is a target's own scope, for a variable that is only for that target. */
  *assign(
    { operator, value, modifiers, ...given }: Assignment,
    usual: Origin,
    scope = this.globals,
    into = this.globals,
  ): Task<void> {
    const { expander } = this;
    const name = yield* expander.expand(given.name, scope);
    const origin = modifiers.includes("override") ? "override" : usual;
    const visible = into.find(name);
    const old = into.own.get(name);
    if (!name) throw new MakeFailure("empty variable name", expander.place);
    if (modifiers.includes("export")) this.exports.set(name, true);
    if (visible && (operator === "?=" || isStronger(visible.origin, origin))) return;
    const isRecursive = operator === "+=" ? (old?.isRecursive ?? true) : !operator.startsWith(":");
    let text = isRecursive && operator !== "!=" ? value : yield* expander.expand(value, scope);
    if (operator === "!=") text = yield* expander.runShell(text, scope);
    if (operator === "+=" && old?.value) text = text ? `${old.value} ${text}` : old.value;
    this.#tool.claim(100 + 2 * Math.max(0, text.length - (old?.value.length ?? 0)));

    into.own.set(name, {
      value: text,
      isRecursive,
      origin,
      extendsOuter: operator === "+=" && (old?.extendsOuter ?? !old),
    });
  }

  *#directive(line: string, scope: Scope): Task<boolean> {
    const [, name, rest = ""] = /^(export|unexport|undefine|-?include|sinclude)(?:\s+(?!:)(.*))?$/s.exec(line) ?? [];
    if (!name) return false;
    const words = wordsOf(yield* this.expander.expand(rest, scope));
    if (name.endsWith("export"))
      for (const word of rest.trim() ? words : [""]) this.exports.set(word, name === "export");
    else if (name === "undefine") for (const word of words) this.globals.own.delete(word);
    else {
      for (const path of yield* this.#globbed(words)) {
        this.included.set(path, name === "include");
        if (this.#tool.process.files.kindOf(path)) yield* this.readFile(path);
      }
    }
    return true;
  }

  /** A glob that matches nothing stays as it is. */
  *#globbed(words: readonly string[]): Task<string[]> {
    const names: string[][] = [];
    for (const word of words) {
      const found = isGlob(word) ? yield* wildcard(this.#tool, [word]) : [];
      names.push(found.length > 0 ? found : [word]);
    }
    return names.flat().map(normalName);
  }

  /** Gives the list that the rule's recipe goes in. */
  *#rule(whole: string, scope: Scope, place: string, firstLine: string): Task<RecipeLine[] | undefined> {
    const line = withoutComment(whole);
    const colon = findOutside(line, ":");
    const assignment = colon < 0 ? undefined : assignmentIn(line.slice(colon + 1).trimStart());
    if (assignment && !assignment.name.includes(";")) {
      for (const target of yield* this.#globbed(wordsOf(yield* this.expander.expand(line.slice(0, colon), scope)))) {
        if (!this.rules.variables.has(target)) this.rules.variables.set(target, new Map());
        const own = new Scope(this.globals, this.rules.variables.get(target));
        yield* this.assign(assignment, "file", scope === this.globals ? own : scope, own);
      }
      return undefined;
    }
    const semicolon = findOutside(line, ";");
    const head = yield* this.expander.expand(semicolon < 0 ? line : line.slice(0, semicolon), scope);
    if (!head.trim()) return undefined;
    if (!head.includes(":")) {
      const hint = firstLine.startsWith(" ".repeat(8)) ? " (did you mean TAB instead of 8 spaces?)" : "";
      throw new MakeFailure(
        firstLine.startsWith("\t") ? "recipe commences before first target" : `missing separator${hint}`,
        place,
      );
    }
    const recipe = semicolon < 0 ? [] : [{ text: whole.slice(findOutside(whole, ";") + 1).trimStart(), place }];
    yield* this.#addRule(head, recipe);
    return recipe;
  }

  *#addRule(head: string, recipe: RecipeLine[]): Task<void> {
    const [, left = "", separator, right = ""] = /^(.*?)(&?::?)(.*)$/s.exec(head) ?? [];
    const [needs = "", targetPattern] = right.split(":").reverse();
    const [normal = "", later = ""] = needs.split("|");
    const targets = yield* this.#globbed(wordsOf(left));
    const prerequisites = yield* this.#globbed(wordsOf(normal));
    const orderOnly = yield* this.#globbed(wordsOf(later));
    const shared = { recipe, isIndependent: separator === "::", alsoMakes: separator === "&:" ? targets : undefined };
    this.#tool.claim(targets.length * (200 + (targetPattern ? 2 * needs.length : 0)) + 100 * prerequisites.length);
    // The old spelling of `%.o: %.c` is `.c.o:`.
    const [, from, to] = (prerequisites.length === 0 && /^(\.[a-z]\w*)(\.[a-z]\w*)$/.exec(left.trim())) || [];
    if (from) this.rules.patterns.push({ ...shared, targets: [`%${to}`], prerequisites: [`%${from}`], orderOnly });
    if (!targetPattern && targets.some(isPattern)) {
      this.rules.patterns.push({ ...shared, targets, prerequisites, orderOnly });
      return;
    }
    for (const target of targets.map(unescaped)) {
      const stem = targetPattern ? stemOf(normalName(targetPattern.trim()), target) : undefined;
      const fill = (names: string[]): string[] =>
        stem === undefined ? names : names.map((name) => withStem(name, stem));
      this.rules.add(target, { ...shared, stem, prerequisites: fill(prerequisites), orderOnly: fill(orderOnly) });
      if (!this.globals.find(".DEFAULT_GOAL")?.value && (!target.startsWith(".") || target.includes("/")))
        this.globals.own.set(".DEFAULT_GOAL", { value: target, isRecursive: false, origin: "file" });
    }
  }
}

function bodyOfDefine(lines: readonly string[], start: number, place: string): string[] {
  for (let at = start, depth = 1; at < lines.length; at++) {
    const word = /^ *(define|endef)\b/.exec(lines[at] as string)?.[1];
    if (word) depth += word === "define" ? 1 : -1;
    if (depth === 0) return lines.slice(start, at);
  }
  throw new MakeFailure("missing 'endef', unterminated 'define'", place);
}
