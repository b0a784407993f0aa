import { Failure } from "../../../programs/kit/messages.ts";
import { quotedIfNeeded, withEscapes } from "../../../programs/kit/quote.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { bytesOfText, ShellArray } from "../executor/array.ts";
import { InvalidName } from "../executor/errors.ts";
import { FIXED_OPTIONS, SET_OPTIONS, SHOPT_OPTIONS } from "../executor/options.ts";
import type { Shell } from "../executor/shell.ts";
import { describeArray } from "../expansion/describe.ts";
import { isName } from "../syntax/ast.ts";
import { printDefinition } from "../syntax/print.ts";
import { forEach, integerOf, parseFlags, printLines, soleOperand, USAGE } from "./flags.ts";

export function listVariables(shell: Shell): Task<number> {
  const variables = shell.variables
    .names()
    .sort()
    .flatMap((name) => {
      const value = shell.variables.stored(name)?.value;
      if (value === undefined) return [];
      return `${name}=${value instanceof ShellArray ? describeArray(value) : value && (withEscapes(value) ?? quotedIfNeeded(value))}`;
    });
  const functions = Array.from(shell.functions, ([name, { body }]) => `${name} ${printDefinition(body)}`).sort();
  return printLines(shell, shell.options.has("posix") ? variables : [...variables, ...functions]);
}

export function setOption({ options }: Shell, name: string, isOn: boolean): void {
  if (FIXED_OPTIONS.has(name) && options.has(name) !== isOn)
    throw new Failure(`${name}: this option cannot be changed here`, USAGE);
  options[isOn ? "add" : "delete"](name);
  if (name === "posix") options[isOn ? "add" : "delete"]("expand_aliases");
}

export function setNamedOption(shell: Shell, name: string, isOn: boolean, isShopt: boolean): void {
  if (isShopt ? !SHOPT_OPTIONS.includes(name) : !SET_OPTIONS.has(name)) {
    throw new Failure(`${name}: invalid ${isShopt ? "shell " : ""}option name`, USAGE);
  }
  setOption(shell, name, isOn);
}

export function setLetterOption(shell: Shell, sign: string, letter: string): void {
  const [name] = [...SET_OPTIONS].find(([, known]) => known === letter) ?? [];
  if (!name) throw new Failure(`${sign}${letter}: invalid option`, USAGE);
  setOption(shell, name, sign === "-");
}

function describeOption({ options }: Shell, name: string, isCommand: boolean): string {
  const isOn = options.has(name);
  if (!isCommand) return `${name.padEnd(15)}\t${isOn ? "on" : "off"}`;
  return SET_OPTIONS.has(name) ? `set ${isOn ? "-" : "+"}o ${name}` : `shopt -${isOn ? "s" : "u"} ${name}`;
}

export function* set(shell: Shell, args: readonly string[]): Task<number> {
  if (args.length === 0) return yield* listVariables(shell);
  let index = 0;
  for (let word = args[0]; word !== undefined && /^[-+]/.test(word); word = args[index]) {
    index++;
    if (word === "-") for (const name of ["xtrace", "verbose"]) shell.options.delete(name);
    if (word === "--" || word === "-") break;
    const sign = word.charAt(0);
    for (const letter of word.slice(1)) {
      if (letter !== "o") setLetterOption(shell, sign, letter);
      else if (/^[^-+]/.test(args[index] ?? "")) setNamedOption(shell, args[index++] as string, sign === "-", false);
      else
        yield* printLines(
          shell,
          Array.from(SET_OPTIONS.keys(), (name) => describeOption(shell, name, sign === "+")),
        );
    }
  }
  if (index === args.length && args.at(-1) !== "--") return 0;
  const positional = args.slice(index);
  const bytes = shell.claim(positional.reduce((sum, each) => sum + bytesOfText(each), 0));
  shell.release(shell.positionalBytes);
  [shell.positional, shell.positionalBytes] = [positional, bytes];
  return 0;
}

export function* shopt(shell: Shell, args: readonly string[], builtin: string): Task<number> {
  const { given, operands } = parseFlags(args, "pqsuo");
  const names = given.has("o") ? [...SET_OPTIONS.keys()] : SHOPT_OPTIONS;
  const isOn = given.has("s") ? true : given.has("u") ? false : undefined;
  const show = (list: readonly string[]): Task<number> =>
    printLines(shell, given.has("q") ? [] : list.map((name) => describeOption(shell, name, given.has("p"))));
  if (operands.length === 0)
    return yield* show(names.filter((name) => shell.options.has(name) === (isOn ?? shell.options.has(name))));
  return yield* forEach(shell, builtin, operands, function* (name): Task<void> {
    if (isOn !== undefined || !names.includes(name)) return setNamedOption(shell, name, isOn ?? false, !given.has("o"));
    yield* show([name]);
    if (!shell.options.has(name)) throw new Failure("");
  });
}

export function shift(shell: Shell, args: readonly string[], builtin: string): number {
  const text = soleOperand(args, builtin) ?? "1";
  const count = integerOf(text);
  if (count === undefined) throw new Failure(`${text}: numeric argument required`);
  const isTooMany = count > shell.positional.length;
  if (count < 0n || (isTooMany && shell.options.has("shift_verbose")))
    throw new Failure(`${text}: shift count out of range`);
  if (isTooMany) return 1;
  shell.process.charge(shell.positional.length);
  shell.positional = shell.positional.slice(Number(count));
  return 0;
}

export function* getopts(shell: Shell, [spec, name, ...given]: readonly string[]): Task<number> {
  if (spec === undefined || name === undefined) throw new Failure("usage: getopts optstring name [arg ...]", USAGE);
  if (!isName(name)) throw new InvalidName(name);
  const { variables } = shell;
  const args = given.length > 0 ? given : shell.positional;
  let index = Math.max(1, Number(variables.get("OPTIND")) || 1);
  const word = args[index - 1] ?? "";
  let offset = shell.optionOffset > 0 && shell.optionOffset < word.length ? shell.optionOffset : 1;
  const finish = (result: string, value?: string): void => {
    variables.set("OPTIND", String(index));
    shell.optionOffset = offset;
    if (value === undefined) variables.remove("OPTARG");
    else variables.set("OPTARG", value);
    variables.set(name, result);
  };
  if (!/^-./.test(word) || word === "--") {
    [index, offset] = [Math.min(index + +(word === "--"), args.length + 1), 0];
    finish("?");
    return 1;
  }
  const letter = word.charAt(offset++);
  const place = letter === ":" ? -1 : spec.indexOf(letter);
  const takesValue = place >= 0 && spec[place + 1] === ":";
  const rest = word.slice(offset);
  if (takesValue || rest === "") [index, offset] = [index + 1, 0];
  const value = takesValue ? rest || args[index - 1] : undefined;
  if (takesValue && !rest && value !== undefined) index++;
  if (place >= 0 && (!takesValue || value !== undefined)) finish(letter, value);
  else if (spec.startsWith(":")) finish(takesValue ? ":" : "?", letter);
  else {
    finish("?");
    const message = `${shell.name}: ${takesValue ? "option requires an argument" : "illegal option"} -- ${letter}\n`;
    if (variables.get("OPTERR") !== "0") yield* shell.printError(message);
  }
  return 0;
}
