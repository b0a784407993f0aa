import { languageNamed } from "../../protocol/languages.ts";
import type { Problem } from "./format.ts";
import { defines } from "./prompts.ts";

interface Block {
  readonly label: string;
  readonly code: string;
}

const FENCE = /^([ \t]*)(```+|~~~+)[ \t]*([\w+#-]*)[^`\n]*$/;

/** Markdown's fenced blocks. One that the token limit cut short runs to the end. */
function blocksOf(lines: readonly string[]): Block[] {
  const blocks: Block[] = [];
  for (let at = 0; at < lines.length; at++) {
    const [, indent = "", fence, label = ""] = FENCE.exec(lines[at] as string) ?? [];
    if (!fence) continue;
    // A fence that is indented further is inside the code, as in a docstring.
    const closer = new RegExp(`^[ \\t]{0,${indent.length + 3}}${fence}${fence[0]}*\\s*$`);
    const start = ++at;
    while (at < lines.length && !closer.test(lines[at] as string)) at++;
    const body = lines.slice(start, at).map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
    blocks.push({ label, code: `${body.join("\n")}\n` });
  }
  return blocks;
}

/** The code in a chat model's reply, or nothing if the text is code already. */
export function codeInReply(text: string, { language, name }: Pick<Problem, "language" | "name">): string | undefined {
  const thinking = /^\s*<think>/.test(text) ? text.lastIndexOf("</think>") : -1;
  const reply = thinking < 0 ? text : text.slice(thinking + "</think>".length).replace(/^\s*\n/, "");
  const lines = reply.split(/\r?\n/);
  const first = lines.findIndex((line) => FENCE.test(line));
  const before = lines.slice(0, first).join("\n");
  const isInDocstring = (before.match(/"""|'''/g)?.length ?? 0) % 2 === 1;
  if (first < 0 || isInDocstring) return thinking < 0 ? undefined : reply;

  // The prompt had opened the fence, so this one closes it.
  const isCode = /^\s*\n?[ \t]+\S/.test(before) || (name !== undefined && defines(before, name, language));
  if (isCode && !FENCE.exec(lines[first] as string)?.[3]) return `${before}\n`;

  const blocks = blocksOf(lines);
  const labelled = blocks.filter(({ label }) => languageNamed(label) === language);
  const candidates = labelled.length > 0 ? labelled : blocks.filter(({ label }) => !label || blocks.length === 1);
  // The last, since a model that corrects itself ends with what it means.
  const defining = candidates.findLast(({ code }) => name !== undefined && defines(code, name, language));
  return (defining ?? candidates.at(-1))?.code;
}
