import { checkText, invalid } from "./arguments.ts";

// A value never enters the line. It is passed beside it and named there, so whatever the quoting, it is not parsed.
const VALUES = "__values";

type Opening = "'" | '"' | "$'" | "(" | "{" | "`" | "arithmetic" | "comment" | "escape";
const CLOSERS = {
  "'": "'",
  '"': '"',
  "$'": "'",
  "(": ")",
  "{": "}",
  "`": "`",
  arithmetic: ")",
  comment: "\n",
  escape: "",
};

/** What opens at the start of this text, and how long the opener is. */
function openingAt(text: string, inside: Opening | undefined, startsWord: boolean): [Opening[], number] | undefined {
  if (inside === "'" || inside === "$'" || inside === "comment") return undefined;
  const arithmetic = (inside === '"' ? /^\$\(\(/ : /^\$?\(\(/).exec(text);
  if (arithmetic) return [["arithmetic", "arithmetic"], arithmetic[0].length];
  if (/^\$[({]/.test(text)) return [[text[1] as Opening], 2];
  if (text[0] === "`") return [["`"], 1];
  if (inside === '"') return undefined;
  if (text.startsWith("$'")) return [["$'"], 2];
  if (text[0] === "(" && inside === "arithmetic") return [[inside], 1];
  if (text[0] === "#" && startsWord) return [["comment"], 1];
  return /^['"(]/.test(text) ? [[text[0] as Opening], 1] : undefined;
}

/** What is still open at the end of a line, innermost last. */
function nestingAfter(line: string): Opening[] {
  const nesting: Opening[] = [];
  for (let at = 0; at < line.length; at++) {
    const inside = nesting.at(-1);
    if (line[at] === "\\" && inside !== "'" && inside !== "comment") {
      if (++at === line.length) nesting.push("escape");
    } else if (inside && line[at] === CLOSERS[inside]) nesting.pop();
    else {
      const [opened, length] = openingAt(line.slice(at, at + 3), inside, /[\s;&|(]/.test(line[at - 1] ?? " ")) ?? [
        [],
        1,
      ];
      nesting.push(...opened);
      at += length - 1;
    }
  }
  return nesting;
}

function textOf(value: unknown, name: string): string {
  const isPlain = ["string", "number", "bigint", "boolean"].includes(typeof value) || value instanceof URL;
  if (!isPlain) throw invalid(name, "a string, a number, or an array of those", value);
  return checkText(name, String(value));
}

/** How the line so far can go on with these values as whole words. */
function referenceTo(line: string, name: string, value: unknown, from: number, count: number): string {
  const nesting = nestingAfter(line);
  const inside = nesting.at(-1);
  if (inside === "escape" || /(^|[^\\])\$$/.test(line)) throw invalid(name, "apart from the \\ or $ before it", value);
  // The shell would evaluate text in the one, and would not unquote it in the other.
  if (nesting.includes("arithmetic") || /(^|[^<])<<(?!<).*\n/.test(line)) {
    if (typeof value === "number" || typeof value === "bigint") return String(value);
    throw invalid(name, "a number, since it is in arithmetic or a here-document", value);
  }
  const quote = inside === "'" || inside === '"' || inside === "$'" ? inside : "";
  const words = Array.isArray(value) ? `[${quote ? "*" : "@"}]:${from}:${count}` : `[${from}]`;
  return `${quote.slice(-1)}"\${${VALUES}${words}}"${quote}`;
}

/** The argv that a `$` template stands for. */
export function templateArgv(strings: TemplateStringsArray, values: readonly unknown[]): string[] {
  if (!Array.isArray(strings?.raw)) throw invalid("box.$", "used as a tag, as in box.$`ls`", strings);
  const words: string[] = [];
  let line = "";
  for (const [index, piece] of (strings.raw as string[]).entries()) {
    // As written, so that a backslash reaches the shell, less the escapes that only the template needs.
    line += piece.replace(/\\(`|\$\{)|\\./gs, (all, escaped?: string) => escaped ?? all);
    if (index === values.length) break;
    const [name, value] = [`Value ${index + 1} of box.$`, values[index]];
    const from = words.length;
    for (const item of Array.isArray(value) ? value : [value]) words.push(textOf(item, name));
    line += referenceTo(line, name, value, from, words.length - from);
  }
  return ["bash", "-c", "--", values.length > 0 ? `${VALUES}=("$@"); set --; ${line}` : line, "bash", ...words];
}
