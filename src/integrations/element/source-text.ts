/** What Markdown renderers and highlighters wrap code in. */
const WRAPPERS = new Set(["pre", "code", "div"]);
const IN_WRAPPERS = new Set([...WRAPPERS, "span", "a"]);

const isBlank = (text: string): boolean => text.trim() === "";

/** Drops the blank lines around the code, and the indentation that all of its lines share. */
export function dedent(text: string): string {
  const lines = text.split(/\r\n?|\n/);
  const first = lines.findIndex((line) => !isBlank(line));
  const kept = lines.slice(first, lines.findLastIndex((line) => !isBlank(line)) + 1);
  const indents = kept.filter((line) => !isBlank(line)).map((line) => /^[ \t]*/.exec(line)?.[0] ?? "");
  let shared = indents[0] ?? "";
  for (const indent of indents) while (!indent.startsWith(shared)) shared = shared.slice(0, -1);
  return kept.map((line) => (line.startsWith(shared) ? line.slice(shared.length) : "")).join("\n");
}

/** Rich-text editors indent with no-break spaces, which no language takes for spaces. */
const withPlainIndents = (text: string): string =>
  text.replace(/^[ \t\u00a0]+/gm, (indent) => indent.replaceAll("\u00a0", " "));

/** Markdown ends its HTML at a blank line, so that text which did not start as HTML ends as a paragraph or a listing. */
const TAKEN_FOR_MARKDOWN = /^\s*[^\s<].*\n<(p>((?!<\/p>).)*(<\/p>\s*)?$|pre><code>.*(<\/pre>\s*$|&lt;\/script))/s;

/** The text of a script or the like, or of the listing in a highlighter's wrapper, without its label and its button. */
export function textIn(element: Element): string {
  const { textContent } = element.querySelector("pre") ?? element;
  if (element.localName === "script" && TAKEN_FOR_MARKDOWN.test(textContent)) {
    throw new Error(
      "Markdown has changed this script at a blank line. Use a fenced code block, with blank lines around it.",
    );
  }
  return textContent;
}

function textOf(node: Node, allowed: ReadonlySet<string>): string {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element)) return "";
  if (node.localName === "br") return node.nextSibling?.nodeValue?.startsWith("\n") ? "" : "\n";
  if (node.localName === "script" || node.localName === "textarea") return textIn(node);
  const listing = allowed === WRAPPERS && node.querySelector("pre");
  if (listing) return textOf(listing, allowed);
  if (!allowed.has(node.localName)) {
    // The parser has already changed the text, so running what is left would run some other program.
    throw new Error(
      `The browser took "<${node.localName.slice(0, 20)}" in this code for an HTML tag. ` +
        'Put the code in <script type="text/plain">, or write < as &lt;.',
    );
  }
  return [...node.childNodes].map((child) => textOf(child, IN_WRAPPERS)).join("");
}

/** The code in these nodes: bare text, or one wrapper that holds it all. */
export function codeIn(nodes: readonly Node[]): string {
  const hasBareText = nodes.some((node) => node instanceof Text && !isBlank(node.data));
  const used = hasBareText ? nodes : nodes.filter((node) => node instanceof Element);
  return dedent(withPlainIndents(used.map((node) => textOf(node, hasBareText ? new Set() : WRAPPERS)).join("")));
}
