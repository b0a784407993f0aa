import { checkText, invalid } from "./arguments.ts";

/** What is open at some point of a shell line, innermost last: a quote, or "(" for a command substitution. */
type Nesting = string[];

function advance(nesting: Nesting, text: string): void {
  for (let at = 0; at < text.length; at++) {
    const [character, open] = [text[at] as string, nesting.at(-1)];
    const startsWord = at === 0 ? false : /[\s;&|(]/.test(text[at - 1] as string);
    if (open === "#") character === "\n" && nesting.pop();
    else if (open === "'") character === "'" && nesting.pop();
    else if (character === "\\") ++at === text.length && nesting.push("\\");
    else if (character === (open === "(" ? ")" : open?.at(-1))) nesting.pop();
    else if (open === "$'") continue;
    else if (character === "`") nesting.push("`");
    else if (text.startsWith("$((", at) || (open !== '"' && text.startsWith("((", at))) {
      nesting.push("(())", "(())");
      at += character === "$" ? 2 : 1;
    } else if (text.startsWith("$(", at)) nesting.push(text[++at] as string);
    else if (text.startsWith("${", at)) nesting.push("${}");
    else if (open === '"') continue;
    else if (text.startsWith("$'", at)) nesting.push(character + text[++at]);
    else if (character === "(") nesting.push(open === "(())" ? open : character);
    else if (character === "'" || character === '"' || (character === "#" && startsWord)) nesting.push(character);
  }
}

const PLACES: Readonly<Record<string, string>> = {
  "#": "in a comment",
  "`": "between backticks",
  "\\": "after a backslash",
  "(())": "in arithmetic",
  "${}": "inside ${…}",
};

const quote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

function wordOf(value: unknown, name: string): string {
  const isPlain = ["string", "number", "bigint", "boolean"].includes(typeof value) || value instanceof URL;
  if (!isPlain) throw invalid(name, "a string, a number, or an array of those", value);
  return quote(checkText(name, String(value)));
}

/** The line that a `$` template stands for. Wherever a value stands, no character of it means anything to the shell. */
export function shellLine(strings: TemplateStringsArray, values: readonly unknown[]): string {
  if (!Array.isArray(strings?.raw)) throw invalid("box.$", "used as a tag, as in box.$`ls`", strings);
  // As written, so that a backslash reaches the shell, less the escapes that only the template needs.
  const pieces = strings.raw.map((piece) => piece.replace(/\\(`|\$\{)|\\./gs, (all, escaped) => escaped ?? all));
  const nesting: Nesting = [];
  let line = "";
  for (const [index, piece] of pieces.entries()) {
    line += piece;
    advance(nesting, index === 0 ? ` ${piece}` : piece);
    if (index === values.length) break;
    const [name, value] = [`Value ${index + 1} of box.$`, values[index]];
    const words = (Array.isArray(value) ? value : [value]).map((item) => wordOf(item, name));
    const isAfterHereDocument = /(^|[^<])<<(?!<)[^\n]*\n/.test(pieces.slice(0, index + 1).join("x"));
    const place = isAfterHereDocument
      ? "in or after a here-document"
      : nesting.map((open) => PLACES[open]).find(Boolean);
    if (typeof value === "number" && place !== PLACES["\\"] && place) line += value;
    else if (place || /(^|[^\\])\$$/.test(piece))
      throw invalid(name, `where it can be quoted, not ${place ?? "after a $"}`, value);
    else {
      const open = nesting.at(-1) === "(" ? "" : (nesting.at(-1) ?? "");
      line += open.slice(-1) + words.join(open ? "' '" : " ") + open;
    }
  }
  return line;
}
