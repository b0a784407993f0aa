const NAME = /[\p{ID_Continue}$#]/u;
const OPENERS: Readonly<Record<string, string>> = { ")": "(", "]": "[" };
const LONGEST = 200;

/** Where the chain of names, members and calls that ends just before `end` starts. */
function chainStart(line: string, end: number): number {
  let at = end;
  while (at > 0 && end - at < LONGEST) {
    const character = line.charAt(at - 1);
    const opener = OPENERS[character];
    if (opener) {
      let depth = 0;
      do depth += line[--at] === character ? 1 : line[at] === opener ? -1 : 0;
      while (depth > 0 && at > 0);
    } else if (NAME.test(character) || (character === "." && !line.startsWith("...", at - 3) && line[at] !== ".")) at--;
    else if (character === "?" && line[at] === ".") at--;
    else break;
  }
  return at;
}

/** The function that is called by the parenthesis at `index`, as V8 shows it in a message. */
export function calleeBefore(line: string, index: number): string | undefined {
  if (line[index] !== "(") return undefined;
  const text = line.slice(chainStart(line, index), index);
  if (!/^[\p{ID_Start}_$]/u.test(text)) return text.startsWith(".") ? `(intermediate value)${text}` : undefined;
  let depth = 0;
  let shown = "";
  for (const character of text) {
    if (character === ")") depth--;
    if (depth === 0) shown += character === "(" ? "(..." : character;
    if (character === "(") depth++;
  }
  return shown.replace(/\[(["'])([\w$]+)\1\]/g, ".$2");
}

/** The engine points at a call's parenthesis. V8 points at the name before it, or at `new`. */
export function callColumn(line: string, column: number): number {
  if (line[column - 1] !== "(") return column;
  const start = chainStart(line, column - 1);
  const keyword = /\bnew\s+$/.exec(line.slice(Math.max(0, start - 20), start));
  if (keyword && !line.slice(start, column - 1).includes("(")) return start - keyword[0].length + 1;
  let at = column - 1;
  while (at > start && NAME.test(line.charAt(at - 1))) at--;
  return at + 1;
}
