import { isAscii, nextIndex } from "../../../programs/kit/text.ts";
import type { Pattern } from "../../../programs/pattern/pattern.ts";
import type { Task } from "../../../worker/syscalls.ts";
import type { Shell } from "../executor/shell.ts";

const STEP_UNITS = 50;

/** `#`, `##`, `%` and `%%`. */
export function* trim(shell: Shell, text: string, operator: string, pattern: Pattern): Task<string> {
  const isSuffix = operator.startsWith("%");
  const at = yield* pattern.reach(text, isSuffix ? text.length : 0, isSuffix, operator.length > 1, shell.process);
  return at < 0 ? text : isSuffix ? text.slice(0, at) : text.slice(at);
}

/** `/`, `//`, `/#` and `/%`. The match goes between the pieces of `replacement`. */
export function* replace(
  shell: Shell,
  text: string,
  operator: string,
  pattern: Pattern,
  replacement: readonly string[],
): Task<string> {
  const { process } = shell;
  const fill = (start: number, end: number): string => {
    shell.ensureRoom(replacement.length * (end - start));
    return replacement.length === 1 ? (replacement[0] as string) : replacement.join(text.slice(start, end));
  };
  if (operator === "/#" || operator === "/%") {
    const isSuffix = operator === "/%";
    const at = yield* pattern.reach(text, isSuffix ? text.length : 0, isSuffix, true, process);
    return at < 0 ? text : isSuffix ? text.slice(0, at) + fill(at, text.length) : fill(0, at) + text.slice(at);
  }
  const { literal } = pattern;
  if (literal === "") return text;
  let [result, done, count] = ["", 0, 0];
  for (let at = 0; at < text.length || at === 0; ) {
    if (literal !== undefined) at = text.indexOf(literal.slice(0, 16), at);
    if (at < 0) break;
    const end = yield* pattern.reach(text, at, false, true, process);
    if (end >= 0) {
      result += text.slice(done, at) + fill(at, end);
      done = end;
      shell.ensureRoom(result.length + 32 * count++);
      if (operator === "/") break;
    }
    at = end > at ? end : nextIndex(text, at);
    if (process.spend(STEP_UNITS)) yield;
  }
  return result + text.slice(done);
}

/** A character whose other case is longer, such as ß, stays as it is. */
function recase(text: string, mark: string): string {
  const other = mark === "^" || (mark === "~" && text === text.toLowerCase()) ? text.toUpperCase() : text.toLowerCase();
  return other.length === text.length ? other : text;
}

/** `^`, `,` and `~`, which change the first character, or all of them when doubled. */
export function* changeCase(shell: Shell, text: string, operator: string, pattern?: Pattern): Task<string> {
  const mark = operator.charAt(0);
  if (operator.length > 1 && mark !== "~" && !pattern && isAscii(text)) return recase(text, mark);
  shell.ensureRoom(16 * text.length);
  let result = "";
  for (const character of text) {
    result += !pattern || (yield* pattern.matches(character, shell.process)) ? recase(character, mark) : character;
    if (operator.length === 1) return result + text.slice(character.length);
    if (shell.process.spend(STEP_UNITS)) yield;
  }
  return result;
}
