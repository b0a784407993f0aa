/** Where the headers that a source names are. */
export interface Headers {
  isSystem(name: string): boolean;
  /** The path and the text of one of the program's own, if it is beside the file that names it. */
  read(name: string, includer: string): [path: string, text: string] | undefined;
}

const MAX_DEPTH = 8;
const MAX_HEADERS = 128;

/** Where the next line of code starts, after any space and comments. */
function skipBlank(text: string, from: number): number {
  for (let at = from; ; ) {
    while (/[\s\ufeff]/.test(text[at] ?? "")) at++;
    const closer = text.startsWith("//", at) ? "\n" : text.startsWith("/*", at) ? "*/" : undefined;
    if (!closer) return at;
    const end = text.indexOf(closer, at + 2);
    // A backslash carries a comment on to the next line.
    if (end < 0 || (closer === "\n" && /\\\r?$/.test(text.slice(end - 2, end)))) return text.length;
    at = end + closer.length;
  }
}

/** Adds to `found`, up to the first line that could change what a later header means. */
function collect(path: string, text: string, headers: Headers, found: Set<string>, depth: number): void {
  const directive =
    /#[ \t]*(?:include[ \t]*(?:<([\w./+-]+)>|"([^"\n]+)")|pragma[ \t]+(?:once\b|GCC[ \t]+(?:optimize|target)\b.*))/y;
  const guard = /#[ \t]*ifndef[ \t]+([A-Za-z]\w*_H\w*)\s+#[ \t]*define[ \t]+\1[ \t]*\r?\n/iy;
  let at = skipBlank(text, 0);
  guard.lastIndex = at;
  if (depth > 0 && guard.test(text)) at = guard.lastIndex;
  for (at = skipBlank(text, at); at < text.length; at = skipBlank(text, directive.lastIndex)) {
    directive.lastIndex = at;
    const match = directive.exec(text);
    if (!match || found.size >= MAX_HEADERS) return;
    const [, system, own] = match;
    if (system !== undefined && !headers.isSystem(system)) return;
    if (system !== undefined) found.add(system);
    if (own === undefined) continue;
    const file = depth < MAX_DEPTH ? headers.read(own, path) : undefined;
    if (file) collect(...file, headers, found, depth + 1);
    return;
  }
}

/** The system's headers that a source includes before anything else. Compiling them ahead cannot change its meaning. */
export function preambleOf(path: string, text: string, headers: Headers): string[] {
  const found = new Set<string>();
  collect(path, text, headers, found, 0);
  return [...found];
}
