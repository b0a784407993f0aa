import { checkText, invalid } from "../options/arguments.ts";

function textOf(value: unknown, name: string): string {
  const isPlain = ["string", "number", "bigint", "boolean"].includes(typeof value) || value instanceof URL;
  if (!isPlain) throw invalid(name, "a string, a number, or an array of those", value);
  return checkText(name, String(value));
}

/** A piece as it was written, so that a backslash reaches the shell, less the escapes that only the template needs. */
const sourceOf = (piece: string): string =>
  piece.replace(/\\(`|\$\{)|\\./gs, (all, escaped?: string) => escaped ?? all);

/**
 * The argv that a `$` template stands for. Its pieces and the words of its values stay separate arguments, so that only
 * the shell's own parser has to know where a value stands. `readTemplate` in the shell is the other end.
 */
export function templateArgv(strings: TemplateStringsArray, values: readonly unknown[]): string[] {
  if (!Array.isArray(strings?.raw)) throw invalid("box.$", "used as a tag, as in box.$`ls`", strings);
  const [first = "", ...pieces] = strings.raw.map(sourceOf);
  if (pieces.length === 0) return ["bash", "-c", "--", first];
  const lists = pieces.map((_, index) => {
    const value = values[index];
    return Array.from(Array.isArray(value) ? value : [value], (item) => textOf(item, `Value ${index + 1} of box.$`));
  });
  const counts = lists.map(({ length }) => length).join(",");
  return ["bash", "--template", counts, first, ...pieces.flatMap((piece, index) => [...(lists[index] ?? []), piece])];
}
