import type { Answer } from "./format.ts";

// A prompt ends with the head of the function to write. A base model goes on from there, and a chat model starts over.

const escaped = (name: string): string => name.replace(/\W/g, "\\$&");

/** Matches the line that defines that name at the top level. */
function definitionOf(name: string, language: string): RegExp {
  const word = escaped(name);
  const heads: Record<string, string> = {
    python: `(?:async +)?(?:def|class) +${word}\\b`,
    bash: `(?:function +${word}\\b|${word} *\\(\\))`,
    cpp: `(?!return\\b)\\w[^\\n;(=]{0,200}[ *&>]${word} *\\(`,
  };
  return new RegExp(
    `^${heads[language] ?? `(?:export +)?(?:async +)?(?:function\\*?|const|let|var) +${word}\\b`}`,
    "m",
  );
}

export const defines = (code: string, name: string, language: string): boolean =>
  definitionOf(name, language).test(code);

/** The function whose head ends the prompt. */
export function nameIn(prompt: string, language: string): string | undefined {
  if (language === "python") return [...prompt.matchAll(/^def +(\w+)/gm)].at(-1)?.[1];
  const head =
    prompt
      .trimEnd()
      .replace(/\s*\{$/, "")
      .split("\n")
      .at(-1) ?? "";
  return /(\w+) *(?:= *(?:function *)?)?\(/.exec(head)?.[1];
}

/** Whether the answer starts over, and is not just the rest of the prompt's function. */
export function startsOver(prompt: string, { code, isWhole }: Answer, language: string): boolean {
  const name = nameIn(prompt, language);
  // A completion that first ends the prompt's function may go on to define anything.
  return name !== undefined && defines(code, name, language) && (isWhole || !/^\s*\n[ \t]|^[ \t]/.test(code));
}

/** The answer as a whole program, with the prompt's imports and helpers, which the tests may use too. */
export function joined(prompt: string, answer: Answer, language: string): string {
  const { code } = answer;
  if (!startsOver(prompt, answer, language)) return prompt + code;
  if (language === "python") {
    // A function with only its docstring is valid, and the answer's replaces it. `__future__` must come first.
    const future = /^from __future__ import .*\n/gm;
    return `${(code.match(future) ?? []).join("")}${prompt}\n    pass\n${code.replace(future, "")}`;
  }
  const preamble = prompt.slice(0, definitionOf(nameIn(prompt, language) as string, language).exec(prompt)?.index ?? 0);
  const helpers = [...preamble.matchAll(/^(?:\w[^\n;(=]{0,200} (\w+) *[(=])/gm)].map(([, name]) => name as string);
  if (!helpers.some((name) => defines(code, name, language))) return preamble + code;
  // It has brought the helpers too, and these languages allow no second definition.
  return `${(preamble.match(/^(#include|using ).*\n/gm) ?? []).join("")}${code}`;
}
