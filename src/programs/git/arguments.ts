import { UsageFailure } from "../kit/messages.ts";
import { describeOptions, type Options, parseOptions } from "../kit/options.ts";
import { fatal, GitFailure, refusal } from "./failures.ts";

export interface Arguments {
  readonly options: Options;
  /** The operands before `--`. */
  readonly words: string[];
  /** Those after it, if it is there. */
  readonly paths: string[] | undefined;
  readonly operands: string[];
}

/** See `parseOptions`. No option may be shortened, since the start of one here may be another of git's. */
export function parseArguments(args: readonly string[], spec: string): Arguments {
  const dashes = args.indexOf("--");
  const before = dashes < 0 ? args : args.slice(0, dashes);
  if (before[0] === "--help" || before[0] === "-h")
    throw new GitFailure(`usage: these options are supported\n${describeOptions(spec).trimEnd()}`, 129);
  let options: Options;
  try {
    options = parseOptions(before, spec);
  } catch (error) {
    throw error instanceof UsageFailure ? refusal(error.message, 129) : error;
  }
  const known = new Set([...spec.split(/[\s|=?]+/)]);
  const values = new Set([...options.list.map(([, value]) => value), ...options.operands]);
  const unknown = before.find(
    (word) => /^--/.test(word) && !known.has(word.slice(2).split("=")[0] ?? "") && !values.has(word),
  );
  if (unknown) throw refusal(`unrecognized option '${unknown}'`, 129);
  const paths = dashes < 0 ? undefined : args.slice(dashes + 1);
  return { options, words: options.operands, paths, operands: [...options.operands, ...(paths ?? [])] };
}

export function countOption(options: Options, key: string, otherwise: number): number {
  const text = options.get(key);
  if (text && !/^\d+$/.test(text)) throw fatal(`'${text}': not a non-negative integer`);
  return text ? Number(text) : otherwise;
}

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
