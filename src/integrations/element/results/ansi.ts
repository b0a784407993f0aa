import Anser from "anser";
import ansiRegex from "ansi-regex";
import { color } from "../../widgets/colors.ts";
import { h, withoutPiledMarks } from "../../widgets/dom.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: that is what an escape starts with.
const STYLE_CODE = /\x1b\[[\d;]*m/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: likewise.
export const CLEAR_SCREEN: RegExp = /\x1b\[2J|\x1bc/;

/** Text in the first eight colours, on a light page and on a dark one. A terminal's own yellow and white would vanish. */
const INKS = [
  color("text"),
  color("error"),
  color("success"),
  "light-dark(#8a6100, #e9c75d)",
  color("function"),
  color("keyword"),
  "light-dark(#0b6f7d, #6fd3de)",
  color("muted"),
];
const PAPERS = "#22211f #c93c37 #2f9150 #e8c547 #3470cf #a24dc2 #2aa6b6 #e7e5e0".split(" ");
const LIGHT_PAPERS = [3, 6, 7];
const BRIGHT_BLACK = 8;
/** The library's values for the sixteen colours that have names. */
const NAMED = [30, 90].flatMap((first) => INKS.map((_, index) => Anser.ansiToJson(`\x1b[${first + index}m.`)[1]?.fg));
const DECORATIONS: Readonly<Record<string, string>> = {
  bold: "font-weight: 700",
  dim: "opacity: 0.7",
  italic: "font-style: italic",
  underline: "text-decoration: underline",
  strikethrough: "text-decoration: line-through",
  hidden: "visibility: hidden",
};

function cssOf(rgb: string, named: readonly string[]): string {
  const index = NAMED.indexOf(rgb);
  return named === INKS && index === BRIGHT_BLACK ? color("muted") : (named[index % 8] ?? `rgb(${rgb})`);
}

function spanOf({ content, fg, bg, decorations }: Anser.AnserJsonEntry): Node | string {
  if (!fg && !bg && decorations.length === 0) return content;
  const span = h("span", {}, content);
  span.style.cssText = decorations.map((name) => DECORATIONS[name]).join(";");
  if (bg) {
    span.style.backgroundColor = cssOf(bg, PAPERS);
    // On a colour of the program's own, the page's being light or dark says nothing of what can be read.
    span.style.color = LIGHT_PAPERS.includes(NAMED.indexOf(bg) % 8) ? "#000" : "#fff";
  }
  if (fg) span.style.color = cssOf(fg, bg ? PAPERS : INKS);
  return span;
}

export const stylesIn = (text: string): string => text.match(STYLE_CODE)?.join("") ?? "";

/** Leaves out each escape but those for styles, and what a carriage return wrote over, as in a progress bar. */
export function readableLines(text: string): string[] {
  const styled = text.replace(ansiRegex(), stylesIn);
  // What is left of an escape that was cut short.
  // biome-ignore lint/suspicious/noControlCharactersInRegex: likewise.
  const lines = withoutPiledMarks(styled.replace(/\x1b(?!\[[\d;]*m)/g, "")).split(/\r?\n/);
  return lines.map((line) => {
    const start = line.lastIndexOf("\r", line.length - 2) + 1;
    return stylesIn(line.slice(0, start)) + line.slice(start);
  });
}

/** Past `maxSpans` from the end, the text is plain. */
export function coloured(text: string, maxSpans: number): (Node | string)[] {
  const tokens = Anser.ansiToJson(text, { remove_empty: true });
  const plain = tokens.splice(0, Math.max(0, tokens.length - maxSpans));
  return [plain.map(({ content }) => content).join(""), ...tokens.map(spanOf)];
}
