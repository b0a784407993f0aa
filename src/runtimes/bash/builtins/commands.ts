import { ErrnoError } from "../../../fs/errno.ts";
import { Failure } from "../../../programs/kit/messages.ts";
import { singleQuoted } from "../../../single-quoted.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { bytesOfText } from "../executor/array.ts";
import { call, explainStart } from "../executor/call.ts";
import { descend } from "../executor/descend.ts";
import type { Shell } from "../executor/shell.ts";
import { KEYWORDS } from "../syntax/ast.ts";
import { printDefinition } from "../syntax/print.ts";
import { countOf, forEach, parseFlags, printLines, USAGE } from "./flags.ts";

/** One thing that a name can mean: its kind, what `command -v` prints, and what `type` does. */
type Meaning = readonly [kind: string, short: string, long: string];

const STANDARD_PATH = "/bin:/usr/bin";

function pathsOf({ process, variables }: Shell, name: string, searchPath = variables.get("PATH")): string[] {
  const { files } = process;
  if (!name.includes("/")) return process.programs.locate(files, name, searchPath);
  const slash = name.lastIndexOf("/");
  return process.programs.locate(files, name.slice(slash + 1), name.slice(0, slash + 1)).length > 0 ? [name] : [];
}

const aliasLine = (name: string, text: string): string => `alias ${name}=${singleQuoted(text)}`;

function meaningsOf(shell: Shell, name: string, searchPath?: string): Meaning[] {
  const alias = shell.options.has("expand_aliases") ? shell.aliases.get(name) : undefined;
  const body = shell.functions.get(name)?.body;
  const meanings: Meaning[] = [];
  if (alias !== undefined) meanings.push(["alias", aliasLine(name, alias), `aliased to \`${alias}'`]);
  if (KEYWORDS.includes(name)) meanings.push(["keyword", name, "a shell keyword"]);
  if (body) meanings.push(["function", name, `a function\n${name} ${printDefinition(body)}`]);
  if (shell.interpreter.builtins.has(name)) meanings.push(["builtin", name, "a shell builtin"]);
  return [...meanings, ...pathsOf(shell, name, searchPath).map((path): Meaning => ["file", path, path])];
}

export function type(shell: Shell, args: readonly string[], builtin: string): Task<number> {
  const { given, operands } = parseFlags(args, "afptP");
  const wantsPath = given.has("p") || given.has("P");
  return forEach(shell, builtin, operands, function* (name): Task<void> {
    const all = meaningsOf(shell, name).filter(([kind]) =>
      given.has("P") ? kind === "file" : kind !== "function" || !given.has("f"),
    );
    if (all.length === 0) throw new Failure(wantsPath || given.has("t") ? "" : `${name}: not found`);
    const shown = (given.has("a") ? all : all.slice(0, 1)).filter(([kind]) => !wantsPath || kind === "file");
    yield* printLines(
      shell,
      shown.map(([kind, short, long]) => (given.has("t") ? kind : wantsPath ? short : `${name} is ${long}`)),
    );
  });
}

export function* command(shell: Shell, args: readonly string[], builtin: string): Task<number> {
  const { given, operands } = parseFlags(args, "pvV");
  const [name, ...rest] = operands;
  if (name === undefined) return 0;
  const searchPath = given.has("p") ? STANDARD_PATH : undefined;
  if (given.has("v") || given.has("V")) {
    let status = 1;
    for (const each of operands) {
      const [, short, long] = meaningsOf(shell, each, searchPath)[0] ?? [];
      if (short !== undefined) status = yield* printLines(shell, [given.has("V") ? `${each} is ${long}` : short]);
      else if (given.has("V")) yield* shell.warn(`${builtin}: ${each}: not found`);
    }
    return status;
  }
  const isSearched = searchPath && !name.includes("/") && !shell.interpreter.builtins.has(name);
  const path = isSearched ? pathsOf(shell, name, searchPath)[0] : name;
  if (path === undefined) return yield* explainStart(shell, name, new ErrnoError("ENOENT"));
  const leave = shell.deepen();
  shell.process.charge(10 * rest.length);
  try {
    return yield* descend(call(shell, [path, ...rest], false, false));
  } finally {
    leave();
  }
}

/** Programs are looked for at each use, so there is no table. */
export function hash(shell: Shell, args: readonly string[], builtin: string): Task<number> {
  const { given, operands } = parseFlags(args, "rt");
  if (args.length === 0) return printLines(shell, ["hash: hash table empty"]);
  return forEach(shell, builtin, operands, function* (name): Task<void> {
    if (meaningsOf(shell, name).length === 0) throw new Failure(`${name}: not found`);
    if (given.has("t")) yield* printLines(shell, pathsOf(shell, name).slice(0, 1));
  });
}

function setAlias(shell: Shell, name: string, text: string | undefined): void {
  const bytesOf = (each: string | undefined): number => (each === undefined ? 0 : bytesOfText(name + each));
  shell.claim(bytesOf(text));
  shell.release(bytesOf(shell.aliases.get(name)));
  if (text === undefined) shell.aliases.delete(name);
  else shell.aliases.set(name, text);
}

export function alias(shell: Shell, args: readonly string[], builtin: string): Task<number> {
  const { operands } = parseFlags(args, "p");
  return forEach(
    shell,
    builtin,
    operands.length > 0 ? operands : [...shell.aliases.keys()].sort(),
    function* (word): Task<void> {
      const equals = word.indexOf("=");
      const name = equals > 0 ? word.slice(0, equals) : word;
      if (equals > 0 && /[\s/$`'"\\;&|()<>]/.test(name)) throw new Failure(`\`${name}': invalid alias name`);
      if (equals > 0) return setAlias(shell, name, word.slice(equals + 1));
      const text = shell.aliases.get(name);
      if (text === undefined) throw new Failure(`${name}: not found`);
      yield* printLines(shell, [aliasLine(name, text)]);
    },
  );
}

export function unalias(shell: Shell, args: readonly string[], builtin: string): Task<number> {
  const { given, operands } = parseFlags(args, "a");
  if (args.length === 0) throw new Failure("usage: unalias [-a] name [name ...]", USAGE);
  return forEach(shell, builtin, given.has("a") ? [...shell.aliases.keys()] : operands, (name) => {
    if (!shell.aliases.has(name)) throw new Failure(`${name}: not found`);
    setAlias(shell, name, undefined);
  });
}

/** The names that `compgen` lists for each of its letters. */
export function namesOf(shell: Shell, letter: string): string[] {
  const { variables, functions, aliases, interpreter, process } = shell;
  const lists: Record<string, () => Iterable<string>> = {
    a: () => aliases.keys(),
    b: () => interpreter.builtins.keys(),
    c: () => [
      ...aliases.keys(),
      ...KEYWORDS,
      ...functions.keys(),
      ...interpreter.builtins.keys(),
      ...process.programs.builtIn,
    ],
    e: () => Object.keys(shell.environment()),
    F: () => functions.keys(),
    k: () => KEYWORDS,
    v: () => variables.names().filter((name) => variables.find(name)?.value !== undefined),
  };
  return [...new Set(lists[letter]?.())].sort();
}

export function history(shell: Shell, args: readonly string[]): Task<number> {
  const { given, operands } = parseFlags(args, "c");
  if (given.has("c") && shell.subshellDepth === 0) shell.history.length = 0;
  const lines = shell.history.map((line, index) => `${String(index + 1).padStart(5)}  ${line.trimEnd()}`);
  const count = operands[0] === undefined ? lines.length : countOf(operands[0], "numeric argument required");
  return printLines(shell, given.has("c") ? [] : lines.slice(Math.max(0, lines.length - count)));
}
