const ESC = "\\u001b";
const OPERATING_SYSTEM_COMMAND = `${ESC}\\][^\\u0007${ESC}\\u009c]*(?:\\u0007|${ESC}\\\\|\\u009c)`;
const CONTROL_SEQUENCE = `[${ESC}\\u009b][[()#;?]*(?:\\d{1,4}(?:;\\d{0,4})*)?[\\dA-PR-TZcf-nq-uy=><~]`;
const TERMINAL_CODES = new RegExp(`${OPERATING_SYSTEM_COMMAND}|${CONTROL_SEQUENCE}`, "g");
const EAST_ASIAN_WIDE =
  /[\u1100-\u115f\u2329\u232a\u2e80-\u303e\u3040-\u3247\u3250-\u4dbf\u4e00-\ua4c6\ua960-\ua97c\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6b\uff01-\uff60\uffe0-\uffe6\u{1b000}-\u{1b2ff}\u{1f200}-\u{1f265}\u{20000}-\u{3fffd}]/u;
// Kept as text until they are needed. Compiled, they are tables of kilobytes, which every program would download.
const INVISIBLE = "(?!\\u00ad)[\\p{Cc}\\p{Cf}\\p{Me}\\p{Mn}]";
const EMOJI = "\\p{Emoji_Presentation}";
let patterns: { readonly invisible: RegExp; readonly emoji: RegExp } | undefined;

export const stripTerminalCodes = (text: string): string => text.replace(TERMINAL_CODES, "");

/** How many terminal columns a text takes. */
export function displayWidth(text: string): number {
  if (!/[^ -~]/.test(text)) return text.length;
  patterns ??= { invisible: new RegExp(INVISIBLE, "u"), emoji: new RegExp(EMOJI, "u") };
  const { invisible, emoji } = patterns;
  let width = 0;
  for (const character of stripTerminalCodes(text).normalize("NFC")) {
    if (!invisible.test(character)) width += EAST_ASIAN_WIDE.test(character) || emoji.test(character) ? 2 : 1;
  }
  return width;
}
