import type { AssetName } from "./messages.ts";

// The one table of languages. The library, the command line, evals, the element and the playground all read it.

/** "c" and "cpp" need `clang()`. Usual aliases (js, node, ts, py, sh, c++, any letter case) are accepted at run time. */
export type Language = "javascript" | "typescript" | "python" | "bash" | "c" | "cpp";

export interface LanguageInfo {
  readonly title: string;
  /** Its other names, beside its extensions. */
  readonly aliases: readonly string[];
  /** A snippet gets the first. */
  readonly extensions: readonly [string, ...string[]];
  /** What runs a file, whose name follows. */
  readonly command: readonly [string, ...string[]];
  /** Whether `box.interpreter` takes it. */
  readonly hasCells?: boolean;
  /** The optional runtime that brings its command, and the package that has that runtime's files. */
  readonly runtime?: { readonly name: string; readonly peer: string };
  /** What its command is sure to need, so that the page need not wait for a worker to start and ask. */
  readonly firstAssets?: readonly AssetName[];
  /** What `preload` fetches beside those: every asset whose name starts with one of these. */
  readonly laterAssets?: readonly string[];
}

const CLANG = { name: "clang", peer: "@yowasp/clang" };
const NODE = { command: ["node"], hasCells: true, firstAssets: ["quickjs", "node-core"] } as const;

export const LANGUAGES: Readonly<Record<Language, LanguageInfo>> = {
  javascript: {
    ...NODE,
    title: "JavaScript",
    aliases: ["node", "nodejs"],
    extensions: ["js", "mjs", "cjs"],
    laterAssets: ["node-library", "node-system", "commonjs-lexer", "tier"],
  },
  typescript: {
    ...NODE,
    title: "TypeScript",
    aliases: [],
    extensions: ["ts", "mts", "cts"],
    laterAssets: ["node-library", "node-system", "commonjs-lexer", "tier", "side-worker", "sucrase"],
  },
  python: {
    title: "Python",
    aliases: ["python3"],
    extensions: ["py", "pyw"],
    command: ["python3"],
    hasCells: true,
    firstAssets: ["python-host", "python", "python-image", "python-library"],
    laterAssets: ["python-modules", "python-sources", "python-page"],
  },
  bash: {
    title: "Bash",
    aliases: ["shell"],
    extensions: ["sh"],
    command: ["bash"],
    firstAssets: ["shell-bash"],
    laterAssets: ["shell-"],
  },
  c: { title: "C", aliases: [], extensions: ["c"], command: ["cc", "--run"], runtime: CLANG },
  cpp: { title: "C++", aliases: ["c++"], extensions: ["cpp", "cc", "cxx"], command: ["c++", "--run"], runtime: CLANG },
};

export const LANGUAGE_NAMES: readonly Language[] = /* @__PURE__ */ Object.keys(LANGUAGES) as Language[];

/** By its name, an alias or an extension, in any letter case. */
export function languageNamed(name: string): Language | undefined {
  const wanted = name.trim().toLowerCase();
  return LANGUAGE_NAMES.find((each) =>
    [each, ...LANGUAGES[each].aliases, ...LANGUAGES[each].extensions].includes(wanted),
  );
}

export const snippetFileOf = (language: Language): string => `main.${LANGUAGES[language].extensions[0]}`;

/** As in "python, bash or c". */
export const listed = (languages: readonly string[]): string => languages.join(", ").replace(/, (?=[^,]*$)/, " or ");
