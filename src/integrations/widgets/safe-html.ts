import DOMPurify from "dompurify";
import { color, tint } from "./colors.ts";
import { h, withoutPiledMarks } from "./dom.ts";

// A guest's HTML is text, lists and tables, with colours and spacing. Three things keep it so:
// - DOMPurify keeps only the tags and attributes listed here, of which none runs, loads or navigates.
// - Its styles are parsed by the browser, and only the properties listed here are copied. None can take a URL.
// - It is shown in a shadow root, so its selectors match nothing else, inside a box that clips what it paints.

const TAGS =
  `abbr b blockquote br caption cite code col colgroup dd del details div dl dt em figcaption figure font h1 h2
  h3 h4 h5 h6 hr i img ins kbd li mark meter ol p pre progress q s samp small span strong style sub summary sup table
  tbody td tfoot th thead tr u ul var math mfrac mi mn mo mover mroot mrow msqrt msub msubsup msup mtable mtd mtext mtr
  munder munderover`.split(/\s+/);
const ATTRIBUTES =
  `align alt class color colspan dir height id lang max min open rowspan scope span src start style title
  value width`.split(/\s+/);
const PROPERTY =
  /^(color|background-color|opacity|display|gap|(row|column)-gap|(min-|max-)?(width|height)|line-height|vertical-align|caption-side|list-style-type|white-space(-collapse)?|text-(align|indent|transform|wrap-mode|decoration-(line|color|style))|font-(family|size|style|weight)|(margin|padding)-(top|right|bottom|left)|flex-\w+|(align|justify)-(items|content)|grid-template-columns|border-(collapse|spacing|(top|right|bottom|left)-(color|style|width|(left|right)-radius)))$/;
const EMBEDDED_PICTURE = /^data:image\/(png|jpeg|gif|webp|svg\+xml)[;,]/;
/** More would hold the page up for seconds. */
const MAX = { characters: 2 ** 20, tags: 20_000, rules: 1000 };

const BASE_STYLES = `
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 12px; border-bottom: 1px solid ${color("border")}; }
thead th { border-bottom-color: ${tint("muted", 60)}; }
.dataframe :is(th, td) { text-align: right; white-space: nowrap; }
.dataframe tbody th { color: ${color("muted")}; font-weight: 400; }
tbody tr:hover { background: ${tint("text", 4)}; }
img { max-width: 100%; }
div > :first-child { margin-top: 0; }
div > :last-child { margin-bottom: 0; }
`;

function copySafeProperties(from: CSSStyleDeclaration, to: CSSStyleDeclaration): void {
  for (const name of from) if (PROPERTY.test(name)) to.setProperty(name, from.getPropertyValue(name));
}

function sheetOf(css: string): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  // A constructed sheet ignores @import, and loads nothing until it is adopted.
  sheet.replaceSync(css);
  return sheet;
}

/** Only plain rules are copied: no fonts, animations or nesting, and nothing that reaches the shadow's host. */
function safeSheetOf(css: string): CSSStyleSheet {
  const safe = new CSSStyleSheet();
  for (const rule of [...sheetOf(css).cssRules].slice(0, MAX.rules)) {
    if (!(rule instanceof CSSStyleRule) || /:host|:has\(|::/.test(rule.selectorText)) continue;
    const copy = safe.cssRules[safe.insertRule(`${rule.selectorText} {}`, safe.cssRules.length)] as CSSStyleRule;
    copySafeProperties(rule.style, copy.style);
  }
  return safe;
}

/** Undefined for HTML that is too large, or of which nothing is left. */
export function safeHtml(html: string): HTMLElement | undefined {
  if (html.length > MAX.characters || html.split("<", MAX.tags).length === MAX.tags) return undefined;
  // It stays in the parser's own document, which loads nothing, until all of it has been checked.
  const content = DOMPurify.sanitize(withoutPiledMarks(html), {
    ALLOWED_TAGS: TAGS,
    ALLOWED_ATTR: ATTRIBUTES,
    ALLOW_DATA_ATTR: false,
    ALLOW_ARIA_ATTR: false,
    FORCE_BODY: true,
    RETURN_DOM_FRAGMENT: true,
  });
  if (!content) return undefined;
  const styles = [...content.querySelectorAll("style")];
  for (const style of styles) style.remove();
  for (const element of content.querySelectorAll("[src]")) {
    if (!EMBEDDED_PICTURE.test(element.getAttribute("src") ?? "")) element.removeAttribute("src");
  }
  for (const element of content.querySelectorAll<HTMLElement>("[style]")) {
    const parsed = content.ownerDocument.createElement("span").style;
    parsed.cssText = element.getAttribute("style") ?? "";
    element.removeAttribute("style");
    copySafeProperties(parsed, element.style);
  }
  if (content.textContent.trim() === "" && !content.querySelector("img[src], hr, progress, meter, [style]"))
    return undefined;
  const box = h("div", { class: "html", tabindex: 0 });
  box.style.cssText = "contain: content; overflow: auto; max-height: 32em; white-space: normal";
  const shadow = box.attachShadow({ mode: "open" });
  shadow.adoptedStyleSheets = [
    sheetOf(BASE_STYLES),
    safeSheetOf(styles.map(({ textContent }) => textContent).join("\n")),
  ];
  shadow.append(h("div", {}, content));
  return box;
}
