import { loadBuiltin } from "../core/lazy.ts";
import { callerPosition } from "../util/call-site.ts";

const STRING = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`/;
const COMMENT = /\/\/[^\n]*|\/\*.*?\*\//;
const PATTERN = /(?<=[(,=:[!&|?{};]\s*)\/(?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\\n])+\//;
const TOKENS = new RegExp(`${STRING.source}|${COMMENT.source}|${PATTERN.source}|[()]`, "gs");

/** The text of the call whose name or opening parenthesis is at `offset`, with its own indentation removed. */
export function callAround(source: string, offset: number): string | undefined {
  let start = offset;
  while (start > 0 && /[\w$.]/.test(source.charAt(start - 1))) start--;
  if (!/^[\w$.]+\s*\(/.test(source.slice(start, offset + 200))) return undefined;
  let depth = 0;
  TOKENS.lastIndex = start;
  for (let token = TOKENS.exec(source); token; token = TOKENS.exec(source)) {
    if (token[0] === "(") depth++;
    if (token[0] !== ")" || --depth > 0) continue;
    const column = start - source.lastIndexOf("\n", start) - 1;
    return source.slice(start, TOKENS.lastIndex).replace(new RegExp(`\\r?\\n[ \\t]{0,${column}}`, "g"), "\n  ");
  }
  return undefined;
}

/** The message for a falsy `assert(…)`, if the calling file can be read. */
export function describeFalsyCall(): string | undefined {
  const position = callerPosition();
  if (!position) return undefined;
  let source: string;
  try {
    source = loadBuiltin<typeof import("node:fs")>("fs").readFileSync(position.file, "utf8");
  } catch {
    return undefined;
  }
  let lineStart = 0;
  for (let line = 1; line < position.line; line++) lineStart = source.indexOf("\n", lineStart) + 1;
  const call = callAround(source, lineStart + position.column - 1);
  return call && `The expression evaluated to a falsy value:\n\n  ${call}\n`;
}
