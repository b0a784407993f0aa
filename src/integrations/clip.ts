/** Keeps the start and the end of long text, and says how much is left out. No character is cut in two. */
export function clip(text: string, mostCharacters: number): string {
  if (text.length <= mostCharacters) return text;
  const start = text.slice(0, Math.ceil(mostCharacters / 2)).replace(/[\ud800-\udbff]$/, "");
  const end = text.slice(text.length - Math.floor(mostCharacters / 2)).replace(/^[\udc00-\udfff]/, "");
  return `${start}\n[${text.length - start.length - end.length} characters left out]\n${end}`;
}
