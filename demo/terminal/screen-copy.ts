import type { IBuffer } from "@xterm/xterm";
import { type Child, h } from "../../src/integrations/widgets/dom.ts";
import { type Place, placesIn } from "../../src/integrations/widgets/error-places.ts";
import { link } from "../ui/controls.ts";

/** The page's colours for a terminal's first sixteen, as the screen's theme has them. */
const NORMAL = ["", "error", "success", "accent", "function", "keyword", "", ""];
const PALETTE = [...NORMAL, "muted", ...NORMAL.slice(1)];
/** Beyond these, text is plain: a program can change colour at every letter. */
const MAX_ELEMENTS = 2000;

/** A stretch of text in one colour. */
interface Stretch {
  text: string;
  readonly color: string;
}

/** The buffer's lines, with those that had wrapped joined again. */
function linesOf(buffer: IBuffer): Stretch[][] {
  const lines: Stretch[][] = [];
  const cell = buffer.getNullCell();
  for (let y = 0; y < buffer.length; y++) {
    const row = buffer.getLine(y);
    if (!row) continue;
    if (!row.isWrapped || y === 0) lines.push([]);
    const line = lines.at(-1) as Stretch[];
    let end = row.length;
    while (end > 0 && !row.getCell(end - 1, cell)?.getChars()) end--;
    for (let x = 0; x < end; x++) {
      row.getCell(x, cell);
      const color = (cell.isFgPalette() && PALETTE[cell.getFgColor()]) || "";
      // The second half of a wide character has no width.
      const text = cell.getChars() || " ".repeat(cell.getWidth());
      const last = line.at(-1);
      if (last?.color === color) last.text += text;
      else line.push({ text, color });
    }
  }
  return lines.slice(0, lines.findLastIndex((line) => line.length > 0) + 1);
}

/** What a screen holds, as ordinary text with its colours and its links to errors. */
export function copyOf(buffer: IBuffer, goTo: (place: Place) => void): DocumentFragment {
  const copy = document.createDocumentFragment();
  let elements = 0;
  const nodeOf = ({ text, color }: Stretch): Node | string => {
    const places = elements < MAX_ELEMENTS ? placesIn(text) : [];
    if (elements >= MAX_ELEMENTS || (!color && places.length === 0)) return text;
    elements += 1 + places.length;
    const parts = places.flatMap((place, at): Child[] => [
      text.slice(places[at - 1]?.end, place.start),
      link(text.slice(place.start, place.end), () => goTo(place)),
    ]);
    const span = h("span", {}, ...parts, text.slice(places.at(-1)?.end));
    if (color) span.style.color = `var(--${color})`;
    return span;
  };
  for (const line of linesOf(buffer)) copy.append(...line.map(nodeOf), "\n");
  copy.normalize();
  return copy;
}
