import { LETTER_ESCAPES } from "./characters.ts";
import { joinRawBytes, rawByte } from "./text.ts";

/** Where backslash escapes are read: `$'...'`, `echo -e`, the `%b` of printf, or its format. */
export type Dialect = "quotes" | "echo" | "%b" | "format";

const LETTERS: Readonly<Record<string, string>> = { ...LETTER_ESCAPES, E: "\x1b", e: "\x1b", "\\": "\\" };

const ESCAPES: Readonly<Record<Dialect, RegExp>> = {
  quotes: /\\(?:[0-7]{1,3}|x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}|c(?:\\\\|.)|.)/gs,
  format: /\\(?:[0-7]{1,3}|x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}|.)/gs,
  echo: /\\(?:0[0-7]{0,3}|x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}|[^1-7])/gs,
  "%b": /\\(?:0[0-7]{0,3}|[1-7][0-7]{0,2}|x[\da-fA-F]{1,2}|u[\da-fA-F]{1,4}|U[\da-fA-F]{1,8}|.)/gs,
};

function valueOfEscape(sequence: string, dialect: Dialect): string {
  const [letter, rest] = [sequence.charAt(1), sequence.slice(2)];
  if (letter >= "0" && letter <= "7") return rawByte(Number.parseInt(letter + rest, 8) & 0xff);
  if (rest === "")
    return LETTERS[letter] ?? (/['"?]/.test(letter) && /quotes|format/.test(dialect) ? letter : sequence);
  if (letter === "c") return rest === "?" ? "\x7f" : String.fromCharCode(rest.charCodeAt(0) & 0x1f);
  const code = Number.parseInt(rest, 16);
  if (letter === "x") return rawByte(code);
  return code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? "\ufffd" : String.fromCodePoint(code);
}

/** `isCut` is set when `\c` has ended the output. */
export function readEscapes(source: string, dialect: Dialect): { text: string; isCut: boolean } {
  if (!source.includes("\\")) return { text: source, isCut: false };
  let isCut = false;
  let kept = source;
  if (dialect === "echo" || dialect === "%b") {
    for (let at = source.indexOf("\\"); at >= 0 && !isCut; at = source.indexOf("\\", at + 2)) {
      isCut = source[at + 1] === "c";
      if (isCut) kept = source.slice(0, at);
    }
  }
  return { text: joinRawBytes(kept.replace(ESCAPES[dialect], (sequence) => valueOfEscape(sequence, dialect))), isCut };
}
