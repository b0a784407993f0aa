const ESC = "\\u001b";
const OPERATING_SYSTEM_COMMAND = `${ESC}\\][^\\u0007${ESC}\\u009c]*(?:\\u0007|${ESC}\\\\|\\u009c)`;
const CONTROL_SEQUENCE = `[${ESC}\\u009b][[()#;?]*(?:\\d{1,4}(?:;\\d{0,4})*)?[\\dA-PR-TZcf-nq-uy=><~]`;
const TERMINAL_CODES = new RegExp(`${OPERATING_SYSTEM_COMMAND}|${CONTROL_SEQUENCE}`, "g");
const INVISIBLE = /(?!\u00ad)[\p{Cc}\p{Cf}\p{Me}\p{Mn}]/u;
const EAST_ASIAN_WIDE =
  /[\u1100-\u115f\u2329\u232a\u2e80-\u303e\u3040-\u3247\u3250-\u4dbf\u4e00-\ua4c6\ua960-\ua97c\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6b\uff01-\uff60\uffe0-\uffe6\u{1b000}-\u{1b2ff}\u{1f200}-\u{1f265}\u{20000}-\u{3fffd}]/u;
const EMOJI = /\p{Emoji_Presentation}/u;

export const stripTerminalCodes = (text: string): string => text.replace(TERMINAL_CODES, "");

/** How many terminal columns a text takes. */
export function displayWidth(text: string): number {
  if (!/[^ -~]/.test(text)) return text.length;
  let width = 0;
  for (const character of stripTerminalCodes(text).normalize("NFC")) {
    if (!INVISIBLE.test(character)) width += EAST_ASIAN_WIDE.test(character) || EMOJI.test(character) ? 2 : 1;
  }
  return width;
}
