import { attempt } from "../../../fs/errno.ts";
import type { ProcessFiles } from "../../../worker/syscalls.ts";
import type { Completion } from "./line-editor.ts";

/** What the shell knows by name. */
export interface Vocabulary {
  readonly files: ProcessFiles;
  /** Built-ins, functions, aliases and built-in programs. */
  commands(): Iterable<string>;
  variables(): Iterable<string>;
  variable(name: string): string | undefined;
}

interface Word {
  /** Without its quotes and backslashes. */
  readonly text: string;
  /** The quote that is still open. */
  readonly quote: string;
  /** The words before it in its command. */
  readonly before: readonly string[];
}

const STARTS_COMMAND = /^(\w+=.*|if|then|else|elif|while|until|do|time|!|\{|exec|command|env|xargs|type|which|nohup)$/s;

function lastWord(line: string): Word {
  let [text, quote, before] = ["", "", [] as string[]];
  for (let at = 0; at < line.length; at++) {
    const character = line[at] as string;
    if (character === "\\" && quote !== "'") text += line[++at] ?? "";
    else if (character === quote) quote = "";
    else if (quote) text += character;
    else if (character === "'" || character === '"') quote = character;
    else if (/[;&|(`]/.test(character)) [text, before] = ["", []];
    else if (/[\s<>]/.test(character)) [text, before] = ["", [...before, text, character.trim()].filter(Boolean)];
    else text += character;
  }
  return { text, quote, before };
}

/** Names in a folder, with a slash after each that is a folder too. */
function listing({ files }: Vocabulary, folder: string, prefix: string): string[] {
  const entries = (attempt(() => files.readdir(folder || ".")) ?? []).filter(([name]) => name.startsWith(prefix));
  const shown = entries.filter(([name]) => prefix.startsWith(".") || !name.startsWith("."));
  return shown.map(([name]) => (files.kindOf(`${folder || "."}/${name}`) === "directory" ? `${name}/` : name));
}

/** The part of the word that is being completed, and each name that it could be. */
function candidatesFor({ text, quote, before }: Word, vocabulary: Vocabulary): [prefix: string, names: string[]] {
  const variable = quote === "'" ? undefined : /\$\{?(\w*)$/.exec(text)?.[1];
  if (variable !== undefined) return [variable, [...vocabulary.variables()]];
  if (text && !text.includes("/") && before.every((word) => STARTS_COMMAND.test(word))) {
    const onPath = (vocabulary.variable("PATH") ?? "")
      .split(":")
      .flatMap((folder) => listing(vocabulary, folder, text));
    return [text, [...vocabulary.commands(), ...onPath.filter((name) => !name.endsWith("/"))]];
  }
  const path = text
    .replace(/^[\w-]+=/, "")
    .replace(/^(~|\$\w+)(?=\/)/, (start) => vocabulary.variable(start.slice(1) || "HOME") ?? start);
  const prefix = path.slice(path.lastIndexOf("/") + 1);
  const names = listing(vocabulary, path.slice(0, path.length - prefix.length), prefix);
  return [prefix, /^(cd|pushd|rmdir)$/.test(before[0] ?? "") ? names.filter((name) => name.endsWith("/")) : names];
}

function commonStart(names: readonly string[]): string {
  const [first, last] = [[...(names[0] ?? "")], [...(names.at(-1) ?? "")]];
  const end = first.findIndex((character, at) => character !== last[at]);
  return first.slice(0, end < 0 ? undefined : end).join("");
}

/** A file's name is a guest's text: it must come out as one word that runs nothing. */
function quoted(text: string, quote: string): string {
  if (quote === "'") return text.replaceAll("'", "'\\''");
  return text.replace(quote ? /["$`\\]/g : /[^\w./@%+=:,\u0080-\u{10ffff}-]/gu, "\\$&");
}

export function complete(line: string, vocabulary: Vocabulary): Completion {
  const word = lastWord(line);
  const [prefix, names] = candidatesFor(word, vocabulary);
  const choices = [...new Set(names.filter((name) => name.startsWith(prefix) && !/\p{Cc}/u.test(name)))].sort();
  const common = commonStart(choices);
  const closing = /\$\{\w*$/.test(word.text) ? "}" : `${word.quote} `;
  const isWhole = choices.length === 1 && !common.endsWith("/");
  return { addition: quoted(common.slice(prefix.length), word.quote) + (isWhole ? closing : ""), choices };
}
