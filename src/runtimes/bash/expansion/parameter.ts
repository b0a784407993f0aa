import { readEscapes } from "../../../programs/kit/escapes.ts";
import { splitIntoBytes } from "../../../programs/kit/locale.ts";
import { alwaysQuoted, doubleQuoted } from "../../../programs/kit/quote.ts";
import { byteLength, characterCount, joinRawBytes, sliceCharacters } from "../../../programs/kit/text.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { ShellArray } from "../executor/array.ts";
import { FatalError, ShellError } from "../executor/errors.ts";
import { optionLetters } from "../executor/options.ts";
import { parseDocument } from "../executor/parsing.ts";
import type { Shell } from "../executor/shell.ts";
import { detached } from "../executor/storage.ts";
import { isReference, splitReference } from "../executor/variables.ts";
import { isName, type ParameterPart, type Word } from "../syntax/ast.ts";
import { holdsPlaceholder } from "../syntax/template.ts";
import { describeVariable, flagsOf, quotedKey } from "./describe.ts";
import { changeCase, replace, trim } from "./edits.ts";
import { patternOf } from "./glob.ts";
import type { Pieces } from "./pieces.ts";
import { decodePrompt } from "./prompt.ts";

/** The expansions that the words inside `${...}` need. */
export interface Expander {
  addParts(shell: Shell, word: Word, into: Pieces, isOperand: boolean): Task<void>;
  text(shell: Shell, word: Word, protect?: (text: string) => string): Task<string>;
  pattern(shell: Shell, word: Word): Task<string>;
  number(shell: Shell, word: Word): Task<bigint>;
  key(shell: Shell, name: string, subscript: Word): Task<string | number>;
  subscript(shell: Shell, subscript: string): Task<string>;
}

type Contents = string | readonly string[] | undefined;

/** A parameter, once indirection and subscripts have been worked out. */
interface Target {
  readonly name: string;
  /** `@` or `*` for a list. */
  readonly all?: string;
  readonly key?: string | number;
  readonly contents: Contents;
}

const ITEM_UNITS = 30;

/** The value of a parameter that has no subscript, and is not `@` or `*`. */
export function scalarParameter(shell: Shell, name: string): string | undefined {
  if (name >= "A") return shell.variables.get(name);
  if (name === "?") return String(shell.status);
  if (name === "#") return String(shell.positional.length);
  if (name === "$") return String(shell.pid);
  if (name === "!") return shell.lastBackground?.toString();
  if (name === "-") return optionLetters(shell.options);
  return Number(name) === 0 ? shell.name : shell.positional[Number(name) - 1];
}

const listMark = (word: Word | undefined): string | undefined =>
  word?.raw === "@" || word?.raw === "*" ? word.raw : undefined;

function itemsOf(shell: Shell, name: string, wantsKeys: boolean): string[] {
  const value = shell.variables.lookup(name)?.value;
  if (!(value instanceof ShellArray)) return value === undefined ? [] : [wantsKeys ? "0" : value];
  shell.process.charge(ITEM_UNITS * value.size);
  return wantsKeys ? value.keys().map(String) : value.values();
}

function* locate(shell: Shell, expander: Expander, name: string, subscript: Word | undefined): Task<Target> {
  const { variables } = shell;
  if (name === "@" || name === "*") return { name, all: name, contents: shell.positional };
  if (!subscript) {
    const [array, all] = splitReference(variables.resolve(name));
    if (all === "@" || all === "*") return { name: array, all, contents: itemsOf(shell, array, false) };
    return { name, contents: scalarParameter(shell, name) };
  }
  if (subscript.raw === "") throw new ShellError(`\${${name}[]}: bad substitution`);
  const all = listMark(subscript);
  if (all) return { name, all, contents: itemsOf(shell, name, false) };
  const key = yield* expander.key(shell, name, subscript);
  if (key === "" || ((key as number) < 0 && typeof key === "number")) yield* shell.warn(`${name}: bad array subscript`);
  return { name, key, contents: variables.at(name, key) };
}

function* locateIndirect(shell: Shell, expander: Expander, { name, subscript, operator }: ParameterPart): Task<Target> {
  const { variables } = shell;
  if (operator === "@" || operator === "*") {
    const names = variables
      .names()
      .filter((each) => each.startsWith(name) && variables.find(each)?.value !== undefined);
    return { name, all: operator, contents: names.sort() };
  }
  const all = listMark(subscript);
  if (all && !operator) return { name, all, contents: itemsOf(shell, name, true) };
  if (!subscript && variables.find(name)?.flags.includes("n")) return { name, contents: variables.resolve(name) };
  const { contents } = yield* locate(shell, expander, name, subscript);
  const reference = typeof contents === "object" ? contents.join(" ") : contents;
  if (reference === undefined && !isName(name)) return { name, contents: undefined };
  if (reference === undefined) throw new ShellError(`${name}: invalid indirect expansion`);
  if (!isReference(reference) && !/^(\d+|[@*#?$!-])$/.test(reference))
    throw new ShellError(`${reference}: invalid variable name`);
  const [target, text] = splitReference(reference);
  if (text === undefined) return yield* locate(shell, expander, target, undefined);
  const expanded = yield* expander.subscript(shell, text);
  return yield* locate(shell, expander, target, { parts: [{ type: "text", text: expanded, quoted: true }], raw: text });
}

function* slice(shell: Shell, expander: Expander, { name, contents }: Target, part: ParameterPart): Task<Contents> {
  const offset = Number(yield* expander.number(shell, part.operand as Word));
  const count = part.second ? Number(yield* expander.number(shell, part.second)) : Infinity;
  const tooShort = (): ShellError => new ShellError(`${part.second?.raw}: substring expression < 0`);
  if (typeof contents !== "object") {
    const text = shell.characters(contents ?? "");
    shell.process.charge(text.length >> 3);
    const length = offset < 0 || count < 0 ? characterCount(text) : Infinity;
    const start = offset < 0 ? length + offset : offset;
    if (start < 0 || start > length) return "";
    if (count < 0 && length + count < start) throw tooShort();
    const piece = sliceCharacters(text, start, count < 0 ? length + count : start + count);
    return detached(joinRawBytes(piece), text.length);
  }
  if (count < 0) throw tooShort();
  const array = isName(name) ? shell.variables.lookup(name)?.value : undefined;
  const items = isName(name) ? contents : [shell.name, ...contents];
  const sparse = array instanceof ShellArray && !array.isAssociative && array.end > array.size ? array : undefined;
  const index = offset < 0 ? (sparse?.end ?? items.length) + offset : offset;
  const start = sparse && index >= 0 ? sparse.keys().findIndex((key) => (key as number) >= index) : index;
  // Bash counts the items of an associative array from 1, and takes 0 for 1.
  const first = array instanceof ShellArray && array.isAssociative && offset > 0 ? start - 1 : start;
  return first < 0 ? [] : items.slice(first, first + count);
}

/** The operators that work on a whole variable: `@A`, `@K` and `@k`. */
function spellOut(shell: Shell, { name, all, contents }: Target, letter: string): Contents {
  const variable = isName(name) ? shell.variables.lookup(name) : undefined;
  const array = all ? variable?.value : undefined;
  if (variable && array instanceof ShellArray) {
    if (letter === "A") return describeVariable(name, variable);
    const pairs = array.keys().map((key): [string, string] => [`${key}`, array.get(key) as string]);
    if (letter === "k") return pairs.flat();
    return (
      pairs.map(([key, value]) => `${quotedKey(key)} ${doubleQuoted(value)}`).join(" ") +
      (array.isAssociative ? " " : "")
    );
  }
  const quoted = [contents ?? []].flat().map(alwaysQuoted);
  if (letter !== "A" || contents === undefined) return all ? quoted : quoted[0];
  return variable
    ? `${variable.flags && `declare -${flagsOf(variable)} `}${name}=${quoted[0]}`
    : `set -- ${quoted.join(" ")}`;
}

/** Makes the function that an operator applies to each item. */
function* editorOf(
  shell: Shell,
  expander: Expander,
  name: string,
  part: ParameterPart,
): Task<(text: string) => string | Task<string>> {
  const { operator = "", operand, second } = part;
  if (operator === "@Q") return alwaysQuoted;
  if (operator === "@E") return (text) => readEscapes(text, "quotes").text.split("\0", 1)[0] as string;
  if (operator === "@P") return (text) => expander.text(shell, parseDocument(shell, decodePrompt(shell, text)));
  if (operator === "@a") return () => flagsOf(shell.variables.lookup(name) ?? { value: "", flags: "" });
  if (!operand) return (text) => changeCase(shell, text, operator === "@U" ? "^^" : operator === "@u" ? "^" : ",,");
  const source = yield* expander.pattern(shell, operand);
  const pattern = patternOf(shell, source, operator.startsWith("/") && shell.options.has("nocasematch"));
  if (/^[#%]/.test(operator)) return (text) => trim(shell, text, operator, pattern);
  if (!operator.startsWith("/")) return (text) => changeCase(shell, text, operator, source ? pattern : undefined);
  const marksMatch = shell.options.has("patsub_replacement");
  const protect = marksMatch ? (text: string): string => text.replace(/[\\&]/g, "\\$&") : undefined;
  const written = second ? yield* expander.text(shell, second, protect) : "";
  const pieces = marksMatch ? written.replace(/\\([\\&])|&/g, (_, kept = "\0") => kept).split("\0") : [written];
  const matchesNothing = /^(\*|$)/.test(source) || operator === "/%";
  return (text) => (text === "" && !matchesNothing ? "" : replace(shell, text, operator, pattern, pieces));
}

function* edit(shell: Shell, expander: Expander, target: Target, part: ParameterPart): Task<Contents> {
  const { operator = "" } = part;
  const { name, contents } = target;
  if (operator === ":") return yield* slice(shell, expander, target, part);
  if (/^@[AKk]/.test(operator)) return spellOut(shell, target, operator.charAt(1));
  if (contents === undefined && operator !== "@a") return undefined;
  const editor = yield* editorOf(shell, expander, name, part);
  const { isBytewise } = shell;
  const results: string[] = [];
  let length = 0;
  for (const item of typeof contents === "object" ? contents : [contents ?? ""]) {
    const edited = editor(isBytewise ? splitIntoBytes(item) : item);
    const text = typeof edited === "string" ? edited : yield* edited;
    const result = isBytewise ? joinRawBytes(text) : text;
    length += result.length;
    shell.ensureRoom(length);
    results.push(detached(result, item.length));
    if (shell.process.spend(ITEM_UNITS + (result.length >> 2))) yield;
  }
  return typeof contents === "object" ? results : results[0];
}

function addContents(shell: Shell, contents: Contents, all: string | undefined, quoted: boolean, into: Pieces): void {
  const kind = quoted ? "quoted" : "expanded";
  if (typeof contents !== "object") {
    into.add(contents ?? "", kind);
    return;
  }
  const joint = all === "*" ? sliceCharacters(shell.variables.get("IFS") ?? " ", 0, 1) : " ";
  const isJoined = quoted && all === "*";
  if (isJoined) into.add("", kind);
  for (const [index, item] of contents.entries()) {
    if (index > 0) into.add(joint, isJoined ? kind : "gap");
    into.add(item, kind);
  }
}

function lengthOf(shell: Shell, contents: Contents): number {
  if (typeof contents !== "string") return contents?.length ?? 0;
  shell.process.charge(contents.length >> 3);
  return shell.isBytewise ? byteLength(contents) : characterCount(contents);
}

export function* addParameter(shell: Shell, expander: Expander, part: ParameterPart, into: Pieces): Task<void> {
  const { prefix, operator, quoted, subscript } = part;
  const array = prefix === "#" && listMark(subscript) && shell.variables.lookup(part.name)?.value;
  if (array instanceof ShellArray) return addContents(shell, String(array.size), undefined, quoted, into);
  const target = yield* prefix === "!"
    ? locateIndirect(shell, expander, part)
    : locate(shell, expander, part.name, subscript);
  const { name, key, all } = target;
  let { contents } = target;
  const label = (): string => `${prefix === "!" ? `!${part.name}` : name}${subscript ? `[${subscript.raw}]` : ""}`;
  if (operator && /[-=?+]$/.test(operator)) {
    const operand = part.operand as Word;
    const text =
      typeof contents === "object"
        ? contents.length > 1
          ? quoted && all === "*" && shell.variables.get("IFS") === ""
            ? contents.join("")
            : " "
          : contents[0]
        : contents;
    const isMissing = text === undefined || (text === "" && operator.startsWith(":"));
    if (operator.endsWith("+") ? !isMissing : isMissing && operator.endsWith("-")) {
      if (quoted) into.add("", "quoted");
      return yield* expander.addParts(shell, operand, into, true);
    }
    if (isMissing && operator.endsWith("?")) {
      const reason = (yield* expander.text(shell, operand)) || `parameter ${operator === "?" ? "" : "null or "}not set`;
      throw new FatalError(`${label()}: ${reason}`);
    }
    if (isMissing && operator.endsWith("=")) {
      if (!isName(name) || all) throw new ShellError(`$${name}: cannot assign in this way`);
      shell.variables.set(name, yield* expander.text(shell, operand), key);
      contents = key === undefined ? shell.variables.get(name) : shell.variables.at(name, key);
    }
  } else if (contents === undefined && shell.options.has("nounset") && !(prefix === "#" && key !== undefined)) {
    throw new FatalError(`${isName(name) ? "" : "$"}${label()}: unbound variable`);
  } else if (prefix === "#") contents = String(lengthOf(shell, contents));
  else if (operator && operator !== "@" && operator !== "*") contents = yield* edit(shell, expander, target, part);
  // A value of a template stays whole when it comes back as a part of the result.
  const inserted = operator?.endsWith("=") ? part.operand : operator?.startsWith("/") ? part.second : undefined;
  const givesValue = inserted !== undefined && holdsPlaceholder(inserted.raw);
  addContents(shell, contents, all, quoted || givesValue, into);
}
