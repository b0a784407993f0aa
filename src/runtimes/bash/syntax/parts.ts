import type { Part } from "./ast.ts";
import { holdsPlaceholder, PLACEHOLDER } from "./template.ts";

/** Adds text, and a part of its own for each placeholder in it. `convert` gives what the text around those means. */
export function addText(
  parts: Part[],
  text: string,
  quoted: boolean,
  convert: (text: string) => string = String,
): void {
  if (!holdsPlaceholder(text)) {
    addPlainText(parts, convert(text), quoted);
    return;
  }
  for (const [position, piece] of text.split(PLACEHOLDER).entries()) {
    if (position % 2 === 1) parts.push({ type: "value", quoted, index: Number(piece) });
    else if (piece !== "") addPlainText(parts, convert(piece), quoted);
  }
}

/** Adds text, joined to the last part if that is quoted alike. */
function addPlainText(parts: Part[], text: string, quoted: boolean): void {
  const last = parts.at(-1);
  if (last?.type === "text" && last.quoted === quoted) parts[parts.length - 1] = { ...last, text: last.text + text };
  else parts.push({ type: "text", text, quoted });
}

/** Marks the `~` at the start of a word, and in an assignment's value those after a colon too. */
export function withTildes(parts: Part[], isValue: boolean): Part[] {
  if (!parts.some((part) => part.type === "text" && !part.quoted && part.text.includes("~"))) return parts;
  return parts.flatMap((part, index): Part[] => {
    if (part.type !== "text" || part.quoted) return [part];
    const result: Part[] = [];
    const segments = isValue ? part.text.split(/(?<=:)/) : [part.text];
    for (const [position, segment] of segments.entries()) {
      const prefix = (position > 0 || index === 0) && /^~[^/:]*/.exec(segment)?.[0];
      const isTilde = prefix && (prefix !== segment || index === parts.length - 1);
      if (isTilde) result.push({ type: "tilde", user: prefix.slice(1) });
      const rest = isTilde ? segment.slice(prefix.length) : segment;
      if (rest) addText(result, rest, false);
    }
    return result;
  });
}
