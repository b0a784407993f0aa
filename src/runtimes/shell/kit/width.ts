const INVISIBLE = /(?!\u00ad)[\p{Cc}\p{Cf}\p{Me}\p{Mn}]/u;
const WIDE =
  /[\p{Emoji_Presentation}\p{Ideographic}\u1100-\u115f\u2e80-\u303e\u3040-\ua4c6\uac00-\ud7a3\ufe30-\ufe6b\uff01-\uff60\uffe0-\uffe6]/u;

/** How many terminal columns a text takes. Control characters take none. */
export function columnsOf(text: string): number {
  if (!/[^ -~]/.test(text)) return text.length;
  let columns = 0;
  for (const character of text) if (!INVISIBLE.test(character)) columns += WIDE.test(character) ? 2 : 1;
  return columns;
}
