import { HOME, USER_NAME } from "../../../programs/kit/identity.ts";
import { escapePattern } from "../../../programs/pattern/parse.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { evaluate } from "../executor/arithmetic.ts";
import type { Key } from "../executor/array.ts";
import { descend, drive } from "../executor/descend.ts";
import { ShellError } from "../executor/errors.ts";
import { parseDocument, parseText } from "../executor/parsing.ts";
import { substituteProcess } from "../executor/pipelines.ts";
import type { Shell } from "../executor/shell.ts";
import type { Part, Word } from "../syntax/ast.ts";
import { expandBraces } from "./braces.ts";
import { glob } from "./glob.ts";
import { addParameter, type Expander, scalarParameter } from "./parameter.ts";
import { Pieces } from "./pieces.ts";
import { decodePrompt } from "./prompt.ts";
import { substituteCommand } from "./substitution.ts";
import { addValue, checkNumbers } from "./values.ts";

const PART_UNITS = 150;
/** What a field takes beyond its characters, counted in characters. */
const FIELD_LENGTH = 24;

function homeOf(shell: Shell, user: string): string {
  const { variables } = shell;
  if (user === "") return variables.get("HOME") ?? HOME;
  const stacked = /^\+?\d+$/.test(user) ? [shell.cwd, ...shell.folderStack][Number(user)] : undefined;
  const known = user === "+" ? variables.get("PWD") : user === "-" ? variables.get("OLDPWD") : stacked;
  return known ?? (user === USER_NAME ? HOME : user === "root" ? "/root" : `~${user}`);
}

/** The value of text or of a plain parameter that is set. These are most parts, and need no task. */
function quickValue(shell: Shell, part: Part): string | undefined {
  if (part.type === "text") return part.text;
  if (part.type !== "parameter" || part.operator || part.prefix || part.subscript) return undefined;
  return part.name === "@" || part.name === "*" ? undefined : scalarParameter(shell, part.name);
}

function* addPart(shell: Shell, part: Part, into: Pieces, isOperand: boolean): Task<void> {
  if (shell.process.spend(PART_UNITS)) yield;
  if (part.type === "text") into.add(part.text, part.quoted ? "quoted" : isOperand ? "expanded" : "written");
  else if (part.type === "value") addValue(shell, part.index, part.quoted, into);
  else if (part.type === "tilde") into.add(homeOf(shell, part.user), "quoted");
  else if (shell.refusesCommands && /command|backquotes|process/.test(part.type))
    throw new ShellError("a command in a subscript that comes from a value is never run");
  else if (part.type === "process") into.add(substituteProcess(shell, part.body, part.isInput), "quoted");
  else if (part.type === "bad") throw new ShellError(`${part.raw}: bad substitution`);
  else if (part.type === "parameter") {
    // These two expand a variable's value, which may name the variable again.
    const leave = part.prefix === "!" || part.operator === "@P" ? shell.deepen() : undefined;
    try {
      const task = addParameter(shell, EXPANDER, part, into);
      yield* leave ? descend(task) : task;
    } finally {
      leave?.();
    }
  } else {
    const text =
      part.type === "arithmetic"
        ? String(yield* expandNumber(shell, part.expression))
        : yield* substituteCommand(shell, part.type === "command" ? part.body : part.source);
    into.add(text, part.quoted ? "quoted" : "expanded");
  }
}

function* addParts(shell: Shell, { parts }: Word, into: Pieces, isOperand: boolean): Task<void> {
  for (const part of parts) {
    const value = part.type === "parameter" ? quickValue(shell, part) : undefined;
    if (value === undefined) yield* addPart(shell, part, into, isOperand);
    else into.add(value, "quoted" in part && part.quoted ? "quoted" : "expanded");
  }
}

/** Expands without splitting or wildcards. `protect` is applied to what was quoted. */
export function* expandText(shell: Shell, word: Word, protect?: (text: string) => string): Task<string> {
  const only = word.parts.length === 1 && !protect ? quickValue(shell, word.parts[0] as Part) : undefined;
  if (only !== undefined) return only;
  const pieces = new Pieces(shell);
  yield* addParts(shell, word, pieces, false);
  return pieces.join(protect);
}

/** The pattern is in the locale's characters, as what it is tried on must be. */
export function* expandPattern(shell: Shell, word: Word): Task<string> {
  return shell.characters(yield* expandText(shell, word, escapePattern));
}

/** The right side of `=~`. What was quoted stands for itself, which inside brackets takes no backslash. */
export function* expandRegex(shell: Shell, word: Word): Task<string> {
  const pieces = new Pieces(shell);
  yield* addParts(shell, word, pieces, false);
  let source = "";
  for (const [index, text] of pieces.texts.entries()) {
    const isEscaped = pieces.kinds[index] === "quoted" && !endsInBrackets(source);
    shell.process.charge(source.length);
    source += isEscaped ? text.replace(/[\\.*+?^$|(){[]/g, "\\$&") : text;
  }
  return source;
}

function endsInBrackets(regex: string): boolean {
  const tokens = regex.matchAll(/\\.|\[\^?\]?(?:\[:\w+:\]|[^\]]){0,1000}(?<closer>\]?)/gs);
  return [...tokens].at(-1)?.groups?.closer === "";
}

/** The text of an arithmetic expression. What an expansion puts in a subscript is protected from being read again. */
export function* expandExpression(shell: Shell, word: Word): Task<string> {
  checkNumbers(shell, word);
  if (!word.raw.includes("[")) return yield* expandText(shell, word);
  let [whole, depth] = ["", 0];
  for (const part of word.parts) {
    const text = yield* expandText(shell, { parts: [part], raw: "" });
    if (part.type === "text") depth += text.split("[").length - text.split("]").length;
    if (part.type === "text") whole += text.replace(/[$`]/g, "\\$&");
    else whole += depth > 0 ? text.replace(/[[\]\\'"$`~]/g, "\\$&") : text;
    shell.ensureRoom(whole.length);
  }
  return whole;
}

function* expandNumber(shell: Shell, word: Word): Task<bigint> {
  return evaluate(shell.variables, yield* expandExpression(shell, word));
}

/** The key that a subscript of this array means. */
export function* expandKey(shell: Shell, name: string, subscript: Word): Task<Key> {
  const { variables } = shell;
  if (shell.values.length > 0 && !variables.lookup(name)?.flags.includes("A")) checkNumbers(shell, subscript);
  return variables.keyOf(name, yield* expandText(shell, subscript));
}

const EXPANDER: Expander = {
  addParts,
  text: expandText,
  pattern: expandPattern,
  number: expandNumber,
  key: expandKey,
  subscript: expandSubscript,
};

/** Expands a subscript that a builtin was given as text. In a template that text may be a value, so it runs nothing. */
export function* expandSubscript(shell: Shell, subscript: string): Task<string> {
  if (shell.values.length > 0) return expandAtOnce(shell, subscript);
  return /[$`'"\\]/.test(subscript) ? yield* expandText(shell, parseText(shell, subscript)) : subscript;
}

/** The same for arithmetic and name references, which cannot wait, and so cannot run a command. */
export function expandAtOnce(shell: Shell, subscript: string): string {
  if (!/[$`'"\\]/.test(subscript)) return subscript;
  // Most often it only holds the backslashes that `expandExpression` has put in.
  if (/^(?:[^$`'"\\]|\\.){0,1000}$/s.test(subscript)) return subscript.replace(/\\(.)/gs, "$1");
  const leave = shell.deepen();
  const { refusesCommands } = shell;
  shell.refusesCommands = true;
  try {
    const task = drive(expandText(shell, parseText(shell, subscript)));
    let step = task.next();
    while (!step.done)
      step = step.value ? task.throw(new ShellError(`${subscript}: bad array subscript`)) : task.next();
    return step.value;
  } finally {
    shell.refusesCommands = refusesCommands;
    leave();
  }
}

export const expandPrompt = (shell: Shell, prompt: string): Task<string> =>
  expandText(shell, parseDocument(shell, decodePrompt(shell, prompt)));

/** A command's words, which count as memory until they are released. */
export class Fields {
  readonly list: string[] = [];
  readonly #shell: Shell;
  #claimed = 0;

  constructor(shell: Shell) {
    this.#shell = shell;
  }

  push(field: string): void {
    this.#claimed += this.#shell.claim(2 * (FIELD_LENGTH + field.length));
    this.list.push(field);
  }

  release(): void {
    this.#shell.release(this.#claimed);
    this.#claimed = 0;
  }

  /** Adds a word that is sure to be one field, if it is. */
  addQuickly({ parts, braces }: Word): boolean {
    const part = parts[0];
    if (parts.length !== 1 || braces || !part || !("quoted" in part)) return false;
    if (!part.quoted && (part.type !== "text" || (part.text !== "[" && /[*?[(]/.test(part.text)))) return false;
    const value = quickValue(this.#shell, part);
    if (value !== undefined) this.push(value);
    return value !== undefined;
  }

  /** Makes every expansion. */
  *add(word: Word): Task<void> {
    const shell = this.#shell;
    for (const source of this.bracesOf(word) ?? [word]) {
      if (shell.process.spend(PART_UNITS + (typeof source === "string" ? source.length : 0))) yield;
      if (typeof source !== "string") yield* this.#addSplit(source);
      else if (/[$`'"\\~*?[(\0]/.test(source)) yield* this.#addSplit(parseText(shell, source));
      else if (source !== "") this.push(source);
    }
  }

  bracesOf(word: Word): Iterable<string> | undefined {
    return word.braces && this.#shell.options.has("braceexpand") ? expandBraces(word) : undefined;
  }

  *#addSplit(word: Word): Task<void> {
    const shell = this.#shell;
    const [pieces, fields, patterns] = [new Pieces(shell), [] as string[], new Map<number, string>()];
    yield* addParts(shell, word, pieces, false);
    yield* pieces.split(fields, patterns);
    for (const [index, field] of fields.entries()) {
      const pattern = patterns.get(index);
      const paths = pattern === undefined || shell.options.has("noglob") ? undefined : yield* glob(shell, pattern);
      if (paths?.length === 0 && shell.options.has("failglob")) throw new ShellError(`no match: ${field}`);
      if (paths && (paths.length > 0 || shell.options.has("nullglob"))) for (const path of paths) this.push(path);
      else this.push(field);
      if (shell.process.spend(FIELD_LENGTH)) yield;
    }
  }
}

/** For fields that are used at once. */
export function* expandFields(shell: Shell, word: Word): Task<string[]> {
  const fields = new Fields(shell);
  try {
    if (!fields.addQuickly(word)) yield* fields.add(word);
    return fields.list;
  } finally {
    fields.release();
  }
}
