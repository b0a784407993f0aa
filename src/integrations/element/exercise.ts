import { type Language, listed } from "../../protocol/languages.ts";
import { ALL_LIMITS, type DiskLimits, type LimitName, namesIn } from "../../protocol/limits.ts";
import type { RunLimits } from "../widgets/describe.ts";
import { BUILT_IN_LANGUAGES, builtInLanguageNamed } from "../widgets/language.ts";
import { codeIn, dedent } from "./source-text.ts";

export interface Test {
  readonly name: string;
  /** Code that runs after the program, or all that the program must print. */
  readonly kind: "code" | "output";
  readonly text: string;
  readonly stdin: string | undefined;
}

/** All that an element's markup says. */
export interface Exercise {
  readonly language: Language;
  readonly code: string;
  readonly files: readonly { path: string; text: string; isHidden: boolean }[];
  readonly tests: readonly Test[];
  readonly limits: RunLimits & Partial<Record<keyof DiskLimits, number>>;
  readonly stdin: string | undefined;
}

const DEFAULT_LIMITS: RunLimits = { timeoutMs: 10_000, memoryBytes: 2 ** 28, maxOutputBytes: 2 ** 20 };
/** By attribute: `timeout-ms` is `timeoutMs`. */
const LIMITS: Readonly<Record<string, LimitName>> = Object.fromEntries(
  namesIn(ALL_LIMITS).map((name) => [name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`), name]),
);
/** A limit that was misspelled must not pass for one that holds. */
const LIKE_A_LIMIT = /^(time|fuel|mem|max|disk|limit|output)/;

export const ATTRIBUTES = ["language", "stdin", "persist", ...Object.keys(LIMITS)];

function languageOf(name: string | null): Language {
  const found = builtInLanguageNamed(name ?? "");
  if (found) return found;
  const given = name === null ? "is missing" : `is "${name}"`;
  throw new Error(`The language attribute ${given}. It must be ${listed(BUILT_IN_LANGUAGES)}.`);
}

function limitsOf(element: Element): Exercise["limits"] {
  const limits: Exercise["limits"] = { ...DEFAULT_LIMITS };
  for (const { name, value } of element.attributes) {
    if (!LIKE_A_LIMIT.test(name)) continue;
    if (!Object.hasOwn(LIMITS, name)) {
      throw new Error(`There is no ${name} attribute. The limits are ${Object.keys(LIMITS).join(", ")}.`);
    }
    const number = Number(value);
    if (!(number >= 1 && Math.floor(number) === number)) {
      throw new Error(`The ${name} attribute is "${value}". It must be a whole number above 0, or Infinity.`);
    }
    limits[LIMITS[name] as LimitName] = number;
  }
  return limits;
}

const asLines = (text: string): string => (text === "" || text.endsWith("\n") ? text : `${text}\n`);

function testOf({ dataset, textContent }: HTMLElement, index: number): Test {
  const name = (dataset.test ?? dataset.output) || `Test ${index + 1}`;
  const text = dedent(textContent);
  if (text === "") throw new Error(`The test "${name}" is empty, so any program would pass it.`);
  return {
    name,
    kind: dataset.test === undefined ? "output" : "code",
    text,
    stdin: dataset.stdin && asLines(dataset.stdin),
  };
}

/** Throws an error whose message is meant for the page's author. */
export function readExercise(element: Element): Exercise {
  const partsWith = (selector: string): HTMLElement[] => [
    ...element.querySelectorAll<HTMLElement>(`:scope > :is(${selector})`),
  ];
  const [files, tests] = [partsWith("[data-file]"), partsWith("[data-test], [data-output]")];
  const parts = new Set<Node>([...files, ...tests]);
  const stdin = element.getAttribute("stdin");
  const rest = [...element.childNodes].filter((node) => !parts.has(node));
  const holders = rest.filter((node) => node instanceof Element || (node instanceof Text && node.data.trim() !== ""));
  if (holders.length > 1 && holders.some((node) => node instanceof HTMLScriptElement)) {
    throw new Error("The code must be in one place. Each other script needs data-file, data-test or data-output.");
  }
  return {
    language: languageOf(element.getAttribute("language")),
    code: codeIn(rest),
    files: files.map(({ dataset, textContent, hidden }) => ({
      path: dataset.file ?? "",
      text: asLines(dedent(textContent)),
      isHidden: hidden !== false,
    })),
    tests: tests.map(testOf),
    limits: limitsOf(element),
    stdin: stdin === null ? undefined : asLines(stdin),
  };
}
