import { Failure } from "../../../programs/kit/messages.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { ShellArray } from "../executor/array.ts";
import { assignList, expandList } from "../executor/assign.ts";
import { InvalidName, ShellError } from "../executor/errors.ts";
import { SET_OPTIONS } from "../executor/options.ts";
import { parseWith } from "../executor/parsing.ts";
import type { Variable } from "../executor/scopes.ts";
import type { Shell } from "../executor/shell.ts";
import { arrayIn, isReference, splitReference } from "../executor/variables.ts";
import { describeVariable } from "../expansion/describe.ts";
import { expandSubscript } from "../expansion/expand.ts";
import { type Assignment, isName } from "../syntax/ast.ts";
import { printDefinition } from "../syntax/print.ts";
import { holdsPlaceholder } from "../syntax/template.ts";
import { type Flags, forEach, parseFlags, printLines } from "./flags.ts";
import { listVariables } from "./set.ts";

interface Request {
  readonly add: string;
  readonly remove: string;
  readonly isLocal: boolean;
  readonly isGlobal: boolean;
  /** For `export` and `readonly`. */
  readonly isSpecial: boolean;
  readonly lists: ReadonlyMap<string, Assignment> | undefined;
}

const ATTRIBUTES = [..."aAilnrtux"];
const SPECS: Readonly<Record<string, string>> = { export: "fnp", readonly: "aAfp" };

const without = (flags: string, letters: string): string =>
  [...flags].filter((flag) => !letters.includes(flag)).join("");

function changeAttributes(variable: Variable, add: string, remove: string): void {
  const opposite = add.includes("l") ? "u" : add.includes("u") ? "l" : "";
  variable.flags = without(variable.flags, add + remove + opposite) + add;
  if (/[aA]/.test(add) && typeof variable.value === "string") arrayIn(variable);
}

function checkChange(name: string, { flags }: Variable, { add, remove }: Request, assigns: boolean): void {
  if (flags.includes("r") && (assigns || remove.includes("r"))) throw new Failure(`${name}: readonly variable`);
  if (add.includes("A") && flags.includes("a"))
    throw new Failure(`${name}: cannot convert indexed to associative array`);
  if (add.includes("a") && flags.includes("A"))
    throw new Failure(`${name}: cannot convert associative to indexed array`);
  if (/[aA]/.test(remove) && /[aA]/.test(flags))
    throw new Failure(`${name}: cannot destroy array variables in this way`);
}

function* declareOne(shell: Shell, operand: string, request: Request): Task<void> {
  const { variables } = shell;
  const { add, remove, isLocal, isGlobal } = request;
  const [head, written, subscript, operator] = /^([A-Za-z_]\w*)(?:\[(.*?)\])?(\+?=|$)/s.exec(operand) ?? [];
  if (head === undefined || written === undefined) throw new InvalidName(operand);
  if (subscript !== undefined && request.isSpecial) throw new InvalidName(`${written}[${subscript}]`);
  if (subscript === "") throw new ShellError(`${written}[]: bad array subscript`);
  const value = operator ? operand.slice(head.length) : undefined;
  const isAboutReference = (add + remove).includes("n");
  const isNew = isLocal && !variables.isLocal(written);
  const name = isAboutReference || isNew ? written : splitReference(variables.resolve(written))[0];
  if (!isLocal && /[rx]/.test(add)) variables.persist(name);
  const old = variables.stored(name, isGlobal);
  const attributes = add + (isNew ? "" : (old?.flags ?? ""));
  const isArray = /[aA]/.test(attributes);
  // Bash parses a quoted list again. In a template it may be a value, which is never parsed.
  const isSpelt =
    isArray && shell.values.length === 0 && subscript === undefined && value?.startsWith("(") && value.endsWith(")");
  const words =
    request.lists?.get(operand)?.list ??
    (isSpelt ? parseWith(shell, value as string, (parser) => parser.readList()) : undefined);
  const list = words && (yield* expandList(shell, words, attributes.includes("A")));
  if (old && (!isNew || old.flags.includes("r"))) checkChange(name, old, request, isNew || value !== undefined);
  if (add.includes("n")) {
    const kept = isNew || old?.flags.includes("n") ? undefined : old?.value;
    if (list || kept instanceof ShellArray) throw new Failure(`${name}: reference variable cannot be an array`);
    const target = value ?? kept;
    if (target !== undefined && !isReference(target))
      throw new Failure(`\`${target}': invalid variable name for name reference`);
    if (value === name && !isLocal) throw new Failure(`${name}: nameref variable self references not allowed`);
    // A function was given the name of a global variable that its own reference has too. Bash uses the global one.
    if (value === name && isNew && old === variables.stored(name, true))
      return yield* shell.warn(`warning: ${name}: circular name reference`);
  }
  if (isNew) {
    // A new local variable is unset, unless the name was assigned in front of a command.
    const inherited = variables.isTemporary(name) && !isAboutReference && !isArray ? old?.value : undefined;
    variables.bind(name, old?.flags.includes("x") ? "x" : "", true);
    if (typeof inherited === "string") variables.set(name, inherited);
  }
  const implied = subscript !== undefined && !isArray ? "a" : "";
  const change = (variable: Variable): void => {
    changeAttributes(variable, without(add, "r") + implied, remove);
    if (add.includes("n") && value !== undefined) variable.value = value;
  };
  if (old?.isComputed && !isNew && value === undefined) {
    const changed = { value: undefined, flags: old.flags };
    changeAttributes(changed, add, remove);
    return variables.defineComputed(name, changed.flags);
  }
  if (old?.isComputed && !isNew && !list) return variables.set(name, value as string);
  if (old || isNew || add || value !== undefined || !remove) variables.update(name, change, isGlobal);
  if (list) yield* assignList(shell, name, list, operator === "+=", isGlobal);
  else if (value !== undefined && !add.includes("n")) {
    const key = subscript === undefined ? undefined : variables.keyOf(name, yield* expandSubscript(shell, subscript));
    variables.set(isAboutReference ? name : written, value, key, operator === "+=", isGlobal);
  }
  if (add.includes("r")) variables.update(name, (variable) => changeAttributes(variable, "r", ""), isGlobal);
}

function declareFunctions(
  shell: Shell,
  builtin: string,
  { given, operands }: Flags,
  { add, remove }: Request,
): Task<number> {
  const { functions } = shell;
  const lists = operands.length === 0;
  return forEach(shell, builtin, lists ? [...functions.keys()].sort() : operands, function* (name): Task<void> {
    const found = functions.get(name);
    if (!found)
      throw new Failure(builtin in SPECS ? `${name}: not a function` : given.has("p") ? `${name}: not found` : "");
    const heading = `declare -f${found.flags} ${name}`;
    if (lists && without(add, found.flags)) return;
    // Its source would go to a shell that does not have the values.
    const isCopied = add.includes("x") || (add + remove === "" && !given.has("F"));
    if (isCopied && holdsPlaceholder(printDefinition(found.body)))
      throw new Failure(`${name}: a function that holds a value of the template cannot be exported or printed`);
    if (!lists && add + remove)
      functions.set(name, { ...found, flags: without(found.flags, add + without(remove, "r")) + add });
    else if (given.has("F")) yield* printLines(shell, [lists ? heading : name]);
    else
      yield* printLines(shell, [`${name} ${printDefinition(found.body)}`, ...(lists && found.flags ? [heading] : [])]);
  });
}

function keepOptions(shell: Shell): void {
  const saved = new Set(shell.options);
  shell.savedOptions ??= (): void => {
    for (const name of SET_OPTIONS.keys()) shell.options[saved.has(name) ? "add" : "delete"](name);
  };
}

/** Also `typeset`, `local`, `export` and `readonly`. */
export function declare(shell: Shell, args: readonly string[], builtin: string): Task<number> {
  const { variables, lists } = shell;
  const flags = parseFlags(args, SPECS[builtin] ?? "+aAfFgilnprtux");
  const { given, operands } = flags;
  const isInFunction = variables.functionDepth > 0;
  if (builtin === "local" && !isInFunction) throw new Failure("can only be used in a function");
  let add = ATTRIBUTES.filter((letter) => given.has(letter)).join("") + (builtin === "readonly" ? "r" : "");
  let remove = ATTRIBUTES.filter((letter) => given.has(`+${letter}`)).join("");
  if (builtin === "export") [add, remove] = given.has("n") ? ["", "x"] : ["x", ""];
  const isGlobal = given.has("g");
  const isSpecial = builtin in SPECS;
  const request: Request = {
    add,
    remove,
    lists,
    isGlobal,
    isSpecial,
    isLocal: isInFunction && !isGlobal && !isSpecial,
  };
  if (given.has("f") || given.has("F")) return declareFunctions(shell, builtin, flags, request);
  if (operands.length === 0) {
    if (given.size === 0 && /declare|typeset/.test(builtin)) return listVariables(shell);
    const lines = variables
      .names()
      .sort()
      .flatMap((name) => {
        const variable = variables.stored(name) as Variable;
        const isShown =
          !variable.isComputed && !without(add, variable.flags) && (builtin !== "local" || variables.isLocal(name));
        return isShown ? describeVariable(name, variable) : [];
      });
    return printLines(shell, lines);
  }
  return forEach(shell, builtin, operands, function* (operand): Task<void> {
    if (operand === "-" && builtin === "local") return keepOptions(shell);
    if (!given.has("p") || builtin in SPECS) return yield* declareOne(shell, operand, request);
    const variable = variables.find(operand);
    if (!variable || (builtin === "local" && !variables.isLocal(operand))) throw new Failure(`${operand}: not found`);
    yield* printLines(shell, [describeVariable(operand, variable)]);
  });
}

function* unsetVariable(shell: Shell, reference: string, followsReference: boolean): Task<void> {
  const { variables } = shell;
  const [written, ownSubscript] = splitReference(reference);
  const [name, subscript = ownSubscript] = splitReference(followsReference ? variables.resolve(written) : written);
  const variable = variables.stored(name);
  if (!variable) return;
  if (variable.flags.includes("r")) throw new Failure(`${name}: cannot unset: readonly variable`);
  if (subscript === undefined) return variables.remove(name);
  const isAll = (subscript === "@" || subscript === "*") && !variable.flags.includes("A");
  const key = isAll ? undefined : variables.keyOf(name, yield* expandSubscript(shell, subscript));
  if (typeof key === "number" && key < 0) throw new Failure(`[${subscript}]: bad array subscript`);
  if (variable.value instanceof ShellArray) {
    if (key === undefined) variables.setArray(name, []);
    else variables.update(name, (stored) => arrayIn(stored).delete(key));
  } else if (key === 0) variables.remove(name);
  else if (variable.value !== undefined) throw new Failure(`${name}: not an array variable`);
}

export function unset(shell: Shell, args: readonly string[], builtin: string): Task<number> {
  const { given, operands } = parseFlags(args, "fvn");
  return forEach(shell, builtin, operands, function* (name): Task<void> {
    const isVariable = isReference(name) && (!isName(name) || shell.variables.stored(name));
    if (given.has("v") && !isReference(name)) throw new InvalidName(name);
    if (!given.has("f") && (isVariable || given.size > 0)) return yield* unsetVariable(shell, name, !given.has("n"));
    if (shell.functions.get(name)?.flags.includes("r")) throw new Failure(`${name}: cannot unset: readonly function`);
    shell.release(shell.functions.get(name)?.bytes ?? 0);
    shell.functions.delete(name);
  });
}
