/** As `clip`, for a text of that length of which only the ends are at hand. */
export function clipEnds(head: string, tail: string, length: number, maxCharacters: number): string {
  const start = head.slice(0, Math.ceil(maxCharacters / 2)).replace(/[\ud800-\udbff]$/, "");
  const end = tail.slice(Math.max(0, tail.length - Math.floor(maxCharacters / 2))).replace(/^[\udc00-\udfff]/, "");
  return `${start}\n[${length - start.length - end.length} characters left out]\n${end}`;
}

/** Keeps the start and the end of long text, and says how much is left out. No character is cut in two. */
export function clip(text: string, maxCharacters: number): string {
  return text.length <= maxCharacters ? text : clipEnds(text, text, text.length, maxCharacters);
}
