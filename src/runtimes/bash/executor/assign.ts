import { quotedIfNeeded } from "../../../programs/kit/quote.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { expandKey, expandSubscript, expandText, Fields } from "../expansion/expand.ts";
import { checkNumbers } from "../expansion/values.ts";
import type { Assignment, Word } from "../syntax/ast.ts";
import { evaluate } from "./arithmetic.ts";
import { ShellArray } from "./array.ts";
import { InvalidName, ShellError } from "./errors.ts";
import type { Shell } from "./shell.ts";
import { trace } from "./trace.ts";
import { arrayIn, isReference, splitReference } from "./variables.ts";

/** The expanded items of `(...)`, and the subscripts of those that have one. */
export interface List {
  readonly values: readonly string[];
  readonly subscripts: ReadonlyMap<number, { readonly text: string; readonly appends: boolean }>;
}

const ITEM_UNITS = 200;

export function* expandList(shell: Shell, words: readonly Word[], isAssociative: boolean): Task<List> {
  const fields = new Fields(shell);
  const subscripts = new Map<number, { text: string; appends: boolean }>();
  try {
    for (const word of words) {
      const { subscript, appends = false, value = word } = word.assignment ?? {};
      if (subscript) {
        if (!isAssociative) checkNumbers(shell, subscript);
        subscripts.set(fields.list.length, { text: yield* expandText(shell, subscript), appends });
        fields.push(yield* expandText(shell, value));
      } else if (!fields.addQuickly(word)) yield* fields.add(word);
    }
    return { values: fields.list, subscripts };
  } finally {
    fields.release();
  }
}

export function* assignList(
  shell: Shell,
  name: string,
  { values, subscripts }: List,
  appends: boolean,
  isGlobal = false,
): Task<void> {
  const { variables } = shell;
  const target = variables.arrayTarget(name, isGlobal);
  if (variables.stored(target, isGlobal)?.flags.includes("n"))
    yield* shell.warn(`warning: ${target}: removing nameref attribute`);
  let array!: ShellArray;
  variables.update(
    target,
    (variable) => {
      if (!appends) variable.value = undefined;
      array = arrayIn(variable);
    },
    isGlobal,
  );
  const isPaired = array.isAssociative && !subscripts.has(0);
  for (let [at, next] = [0, array.isAssociative ? 0 : array.end]; at < values.length; at++) {
    const subscript = subscripts.get(at);
    let key = isPaired ? values[at++] : subscript?.text;
    if (array.isAssociative && key === undefined) {
      yield* shell.warn(`${name}: ${values[at]}: must use subscript when assigning associative array`);
      continue;
    }
    if (key === "") {
      yield* shell.warn(`[]=${values[at] ?? ""}: bad array subscript`);
      continue;
    }
    if (!array.isAssociative && key !== undefined) {
      next = Number(evaluate(variables, key));
      if (next < 0) next += array.end;
      key = undefined;
    }
    variables.set(target, values[at] ?? "", key ?? next++, subscript?.appends, isGlobal);
    if (shell.process.spend(ITEM_UNITS)) yield;
  }
}

/** Makes an assignment. A temporary one is exported, and lasts as long as the innermost scope. */
export function* assign(shell: Shell, word: Word, isTemporary: boolean): Task<void> {
  const { variables } = shell;
  const { name, subscript, appends, value, list } = word.assignment as Assignment;
  if (list && subscript) throw new ShellError(`${name}[${subscript.raw}]: cannot assign list to array member`);
  if (list && !isTemporary) {
    if (shell.options.has("xtrace")) yield* trace(shell, word.raw);
    const isAssociative = variables.lookup(name)?.flags.includes("A") ?? false;
    return yield* assignList(shell, name, yield* expandList(shell, list, isAssociative), appends);
  }
  if (subscript?.raw === "") throw new ShellError(`${name}[]: bad array subscript`);
  const text = list ? shell.withValues(word.raw.slice(word.raw.indexOf("("))) : yield* expandText(shell, value);
  const key = subscript && (yield* expandKey(shell, name, subscript));
  if (typeof key === "number" && key < 0) throw new ShellError(`${name}[${subscript?.raw}]: bad array subscript`);
  if (shell.options.has("xtrace"))
    yield* trace(shell, `${word.raw.slice(0, word.raw.length - value.raw.length)}${text && quotedIfNeeded(text)}`);
  if (!isTemporary) return variables.set(name, text, key, appends);
  const [target] = splitReference(variables.resolve(name));
  const flags = variables.stored(target)?.flags ?? "";
  if (flags.includes("r")) return yield* shell.warn(`${target}: readonly variable`);
  const whole = appends ? variables.convert(flags, text, variables.get(target) ?? "") : text;
  variables.bind(target, "x", false);
  variables.set(target, whole, key);
}

/** Sets `name` or `name[subscript]`, as a builtin was given it. */
export function* assignTo(shell: Shell, reference: string, value: string): Task<void> {
  if (!isReference(reference)) throw new InvalidName(reference);
  const [name, subscript] = splitReference(reference);
  const key =
    subscript === undefined ? undefined : shell.variables.keyOf(name, yield* expandSubscript(shell, subscript));
  shell.variables.set(name, value, key);
}

/** The test `-v`. */
export function* isSet(shell: Shell, reference: string): Task<boolean> {
  const { variables } = shell;
  const [name, subscript] = splitReference(reference);
  if (/^\d+$/.test(name)) return Number(name) <= shell.positional.length;
  if (subscript === undefined) return variables.get(name) !== undefined;
  const value = variables.lookup(name)?.value;
  if (subscript === "@" || subscript === "*") return value instanceof ShellArray ? value.size > 0 : value !== undefined;
  return variables.element(name, yield* expandSubscript(shell, subscript)) !== undefined;
}
