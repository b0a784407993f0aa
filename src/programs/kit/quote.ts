import { singleQuoted } from "../../single-quoted.ts";
import { escapeLetterOf } from "./characters.ts";
import { encode } from "./text.ts";

const UNPRINTABLE = /[\p{Cc}\p{Cs}]/u;

/** `\n` and its kin, or else each byte in octal. */
function escapeControl(character: string): string {
  const letter = character === "\x1b" ? "E" : escapeLetterOf(character);
  if (letter) return `\\${letter}`;
  return Array.from(encode(character), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
}

/** As `$'...'`, if the text has a character that cannot be printed. */
export function withEscapes(text: string): string | undefined {
  if (!UNPRINTABLE.test(text)) return undefined;
  return `$'${text.replace(/['\\]/g, "\\$&").replace(/[\p{Cc}\p{Cs}]/gu, escapeControl)}'`;
}

/** As the `@Q` operator writes it. */
export const alwaysQuoted = (text: string): string => withEscapes(text) ?? singleQuoted(text);

/** As `declare -p` writes it. */
export const doubleQuoted = (text: string): string => withEscapes(text) ?? `"${text.replace(/["$`\\]/g, "\\$&")}"`;

export const needsQuotes = (text: string): boolean => /^$|^[#~]|[:=]~|[ \t\n'"\\|&;()<>!{}*[?\]^$`]/.test(text);

/** As `set -x` writes it. */
export function quotedIfNeeded(text: string): string {
  return needsQuotes(text) ? singleQuoted(text) : (withEscapes(text) ?? text);
}

/** As `printf %q` writes it. */
export function backslashed(text: string): string {
  if (text === "") return "''";
  return withEscapes(text) ?? text.replace(/[ '"\\|&;()<>!{}*[?\]^$`,]|^[#~]|(?<=[:=])~/g, "\\$&");
}
