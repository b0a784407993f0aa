import { type Language, listed } from "../../protocol/languages.ts";
import type { DiskLimits } from "../../protocol/limits.ts";
import type { RunLimits } from "../widgets/describe.ts";
import { BUILT_IN_LANGUAGES, builtInLanguageNamed } from "../widgets/language.ts";
import { ATTRIBUTES, checkAttributes, hasFlag, LIMITS } from "./attributes.ts";
import { codeIn, dedent, textIn } from "./source-text.ts";

export interface Test {
  readonly name: string;
  /** Code that runs after the program, or all that the program must print. */
  readonly kind: "code" | "output";
  readonly text: string;
  readonly stdin: string | undefined;
}

export interface DataFile {
  readonly path: string;
  readonly text: string;
  /** Where its content is, in place of `text`. */
  readonly src: string | null;
  readonly isHidden: boolean;
  readonly isEditable: boolean;
}

/** All that an element's markup says. */
export interface Exercise {
  readonly language: Language;
  readonly code: string;
  readonly files: readonly DataFile[];
  readonly tests: readonly Test[];
  readonly limits: RunLimits & Partial<Record<keyof DiskLimits, number>>;
  readonly stdin: string | undefined;
  readonly isReadOnly: boolean;
  readonly hasSteps: boolean;
  readonly session: string | null;
  /** An address, "" for the usual one, or null for none. */
  readonly packages: string | null;
}

const DEFAULT_LIMITS: RunLimits = { timeoutMs: 10_000, memoryBytes: 2 ** 28, maxOutputBytes: 2 ** 20 };
/** Ours are single words. A page's own, such as Vue's `data-v-1f2e`, seldom are. */
const OTHERS_DATA = /^data-(\w+-|cfasync|lang|theme)/;

function languageOf(name: string | null): Language {
  const found = builtInLanguageNamed(name ?? "");
  if (found) return found;
  const given = name === null ? "is missing" : `is "${name}"`;
  throw new Error(`The language attribute ${given}. It must be ${listed(BUILT_IN_LANGUAGES)}.`);
}

function limitsOf(element: Element): Exercise["limits"] {
  const limits: Exercise["limits"] = { ...DEFAULT_LIMITS };
  // To import matplotlib takes a school's tablet many seconds, and a session's other snippets may bring it.
  if (hasFlag(element, "packages") || element.hasAttribute("session")) limits.timeoutMs *= 6;
  for (const [name, limit] of Object.entries(LIMITS)) {
    const value = element.getAttribute(name);
    if (value === null) continue;
    const number = Number(value);
    if (!(number >= 1 && Math.floor(number) === number)) {
      throw new Error(`The ${name} attribute is "${value}". It must be a whole number above 0, or Infinity.`);
    }
    limits[limit] = number;
  }
  return limits;
}

const asLines = (text: string): string => (text === "" || text.endsWith("\n") ? text : `${text}\n`);

function testOf(element: HTMLElement, index: number): Test {
  const { test, output, stdin } = element.dataset;
  const isCode = test !== undefined;
  checkAttributes(element, [isCode ? "data-test" : "data-output", "data-stdin", "type"], OTHERS_DATA);
  const name = (test ?? output) || `Test ${index + 1}`;
  const text = dedent(textIn(element));
  if (text === "") throw new Error(`The test "${name}" is empty, so any program would pass it.`);
  return { name, kind: isCode ? "code" : "output", text, stdin: stdin && asLines(stdin) };
}

function fileOf(element: HTMLElement): DataFile {
  checkAttributes(element, ["data-file", "src", "editable", "hidden", "type"], OTHERS_DATA);
  const path = element.dataset.file;
  const src = element.getAttribute("src");
  const text = asLines(dedent(textIn(element)));
  if (!path || (src !== null && (text || !src))) throw new Error("A data-file needs a path, and either a src or text.");
  return { path, text, src, isHidden: element.hidden !== false, isEditable: hasFlag(element, "editable") };
}

function markupCode(nodes: readonly Node[]): string {
  const holders = nodes.filter((node) => node instanceof Element || (node instanceof Text && node.data.trim() !== ""));
  const blocks = holders.filter((node) => node instanceof Element && node.matches("script, pre, textarea, :has(pre)"));
  if (holders.length > 1 && blocks.length > 0) {
    throw new Error("The code must be in one place. Each other child needs data-file, data-test or data-output.");
  }
  if (blocks[0] instanceof HTMLScriptElement) checkAttributes(blocks[0], ["type"], OTHERS_DATA);
  return codeIn(nodes);
}

/** Throws an error whose message is meant for the page's author. */
export function readExercise(element: Element): Exercise {
  const partsWith = (selector: string): HTMLElement[] => [
    ...element.querySelectorAll<HTMLElement>(`:scope > :is(${selector})`),
  ];
  const files = partsWith("[data-file]");
  const tests = partsWith("[data-test], [data-output]");
  const parts = new Set<Node>([...files, ...tests]);
  const stdin = element.getAttribute("stdin");
  const session = element.getAttribute("session");
  const packages = element.getAttribute("packages");
  const hasSteps = hasFlag(element, "step");
  checkAttributes(element, ATTRIBUTES, /^data-/);
  const language = languageOf(element.getAttribute("language"));
  if (hasSteps && language !== "python") throw new Error("The step attribute works only with Python.");
  if (session === "") throw new Error("The session attribute needs a name.");
  return {
    language,
    code: markupCode([...element.childNodes].filter((node) => !parts.has(node))),
    files: files.map(fileOf),
    tests: tests.map(testOf),
    limits: limitsOf(element),
    stdin: stdin === null ? undefined : asLines(stdin),
    isReadOnly: hasFlag(element, "readonly"),
    hasSteps,
    session,
    packages: packages === "true" ? "" : hasFlag(element, "packages") ? packages : null,
  };
}
