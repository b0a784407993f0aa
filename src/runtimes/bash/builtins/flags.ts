import { Failure } from "../../../programs/kit/messages.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { LineError } from "../executor/errors.ts";
import type { Shell } from "../executor/shell.ts";

export const USAGE = 2;

export interface Flags {
  /** Each letter that was given, with its value or "". One given after `+` is there as "+x". */
  readonly given: ReadonlyMap<string, string>;
  readonly operands: readonly string[];
}

/** Reads a builtin's options. In `spec` a colon follows a letter that takes a value, and a first `+` allows `+x`. */
export function parseFlags(args: readonly string[], spec: string): Flags {
  const given = new Map<string, string>();
  let index = 0;
  for (
    let word = args[0];
    word && word.length > 1 && (word[0] === "-" || (word[0] === "+" && spec[0] === "+"));
    word = args[index]
  ) {
    index++;
    if (word === "--") break;
    for (let at = 1; at < word.length; at++) {
      const letter = word.charAt(at);
      const place = /\w/.test(letter) ? spec.indexOf(letter) : -1;
      if (place < 0) throw new Failure(`${word[0]}${letter}: invalid option`, USAGE);
      const takesValue = spec[place + 1] === ":";
      const value = takesValue ? word.slice(at + 1) || args[index++] : "";
      if (value === undefined) throw new Failure(`-${letter}: option requires an argument`, USAGE);
      given.set(word[0] === "+" ? `+${letter}` : letter, value);
      if (takesValue) break;
    }
  }
  return { given, operands: args.slice(index) };
}

/** A decimal integer of 64 bits, as builtins read one. */
export function integerOf(text: string): bigint | undefined {
  const value = /^\s*[-+]?\d{1,64}[ \t]*$/.test(text) ? BigInt(text) : undefined;
  return value !== undefined && BigInt.asIntN(64, value) === value ? value : undefined;
}

/** The operand of `shift`, `exit` and their kin, if there is one. A second one abandons the line. */
export function soleOperand(args: readonly string[], builtin: string): string | undefined {
  const [text, extra] = args[0] === "--" ? args.slice(1) : args;
  if (extra !== undefined && integerOf(text as string) !== undefined)
    throw new LineError(`${builtin}: too many arguments`);
  return text;
}

export function countOf(text: string, complaint: string): number {
  const value = integerOf(text);
  if (value === undefined || value < 0n) throw new Failure(`${text}: ${complaint}`);
  return Number(value);
}

/** Visits each operand. One that fails is reported, and makes the status 1. */
export function* forEach(
  shell: Shell,
  name: string,
  operands: readonly string[],
  visit: (operand: string) => Task<void> | void,
): Task<number> {
  let status = 0;
  for (const operand of operands) {
    try {
      yield* visit(operand) ?? [];
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (error.message) yield* shell.warn(`${name}: ${error.message}`);
      status = 1;
    }
    if (shell.process.spend(300)) yield;
  }
  return status;
}

export function* printLines(shell: Shell, lines: readonly string[]): Task<number> {
  yield* shell.print(shell.withValues(lines.map((line) => `${line}\n`).join("")));
  return 0;
}
