import { doubleQuoted, needsQuotes } from "../../../programs/kit/quote.ts";
import { ShellArray } from "../executor/array.ts";
import type { Variable } from "../executor/scopes.ts";

export const flagsOf = ({ flags }: Variable): string =>
  [..."aAinrtxlu"].filter((flag) => flags.includes(flag)).join("");

export const quotedKey = (key: string | number): string =>
  needsQuotes(`${key}`) || key === "@" ? doubleQuoted(`${key}`) : `${key}`;

export function describeArray(array: ShellArray): string {
  const items = array.keys().map((key) => `[${quotedKey(key)}]=${doubleQuoted(array.get(key) as string)}`);
  return `(${items.join(" ")}${array.isAssociative && items.length > 0 ? " " : ""})`;
}

/** As `declare -p` prints it. */
export function describeVariable(name: string, variable: Variable): string {
  const { value } = variable;
  const text =
    value === undefined ? "" : `=${value instanceof ShellArray ? describeArray(value) : doubleQuoted(value)}`;
  return `declare -${flagsOf(variable) || "-"} ${name}${text}`;
}
