/** WebAssembly text as a tree: a word, or a bracketed list. */
export type Wat = string | Wat[];

const TOKEN = /;;.*|"(?:[^"\\]|\\.)*"|[()]|[^\s()]+/g;

/** The top-level forms of a text, without its comments. */
export function parseWat(text: string): Wat[] {
  const open: Wat[][] = [];
  let current: Wat[] = [];
  for (const [token] of text.matchAll(TOKEN)) {
    if (token === "(") {
      open.push(current);
      current = [];
    } else if (token === ")") {
      const parent = open.pop();
      if (!parent) throw new SyntaxError("A bracket closes that was never opened.");
      parent.push(current);
      current = parent;
    } else if (!token.startsWith(";;")) current.push(token);
  }
  if (open.length > 0) throw new SyntaxError("A bracket is never closed.");
  return current;
}

export function printWat(wat: Wat): string {
  return typeof wat === "string" ? wat : `(${wat.map(printWat).join(" ")})`;
}

export function mapWords(wat: Wat, change: (word: string) => string): Wat {
  return typeof wat === "string" ? change(wat) : wat.map((part) => mapWords(part, change));
}

/** In a pattern, `_` stands for any one part, and a last `...` for any number of them. */
export function matches(pattern: Wat, wat: Wat): boolean {
  if (typeof pattern === "string") return pattern === "_" || pattern === wat;
  if (typeof wat === "string") return false;
  const isOpen = pattern.at(-1) === "...";
  const fixed = isOpen ? pattern.length - 1 : pattern.length;
  if (isOpen ? wat.length < fixed : wat.length !== fixed) return false;
  return pattern.every((part, index) => index >= fixed || matches(part, wat[index] as Wat));
}

/** Puts what `replace` gives in the place of each match. It looks neither inside a match nor at what it put there. */
export function replaceAll(list: readonly Wat[], pattern: Wat, replace: (found: Wat) => Wat[]): Wat[] {
  return list.flatMap((part): Wat[] => {
    if (matches(pattern, part)) return replace(part);
    return [typeof part === "string" ? part : replaceAll(part, pattern, replace)];
  });
}
