import { ALL_LIMITS, type LimitName, namesIn } from "../../protocol/limits.ts";

/** By attribute: `timeout-ms` is `timeoutMs`. */
export const LIMITS: Readonly<Record<string, LimitName>> = Object.fromEntries(
  namesIn(ALL_LIMITS).map((name) => [name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`), name]),
);

export const ATTRIBUTES: readonly string[] = [
  ..."language code stdin persist readonly step session packages".split(" "),
  ...Object.keys(LIMITS),
];

/** HTML's own that are no property of an element, and what frameworks and browser extensions add. */
const FOREIGN =
  /^(class|exportparts|is|key|markdown|item(id|prop|ref|scope|type))$|^(on|aria-|(?!max)[a-z]{1,3}-)|[^a-z\d-]/;
let globalNames: Set<string> | undefined;

/** A misspelled attribute must not pass for one that holds. `isOthers` tells which `data-` ones belong to the page. */
export function checkAttributes(element: Element, known: readonly string[], isOthers: RegExp): void {
  if (!globalNames) {
    globalNames = new Set();
    for (const name in HTMLElement.prototype) globalNames.add(name.toLowerCase());
  }
  const unknown = element
    .getAttributeNames()
    .find((name) => !(known.includes(name) || globalNames?.has(name) || FOREIGN.test(name) || isOthers.test(name)));
  if (unknown)
    throw new Error(`There is no ${unknown} attribute. This <${element.localName}> takes ${known.join(", ")}.`);
}

/** React 18 writes `step={false}` as `step="false"`. */
export const hasFlag = (element: Element, name: string): boolean => (element.getAttribute(name) ?? "false") !== "false";
