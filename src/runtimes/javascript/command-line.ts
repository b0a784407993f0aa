import { NODE_VERSION } from "../../node-version.ts";

/** What `node` was asked to do. */
export interface Invocation {
  readonly source: "file" | "stdin" | "eval";
  readonly mode: "run" | "print" | "check" | "test" | "repl";
  /** When the source is "eval". */
  readonly code: string;
  readonly inputType: "module" | "commonjs" | undefined;
  readonly preloads: readonly { readonly kind: "require" | "import"; readonly specifier: string }[];
  readonly execArgv: readonly string[];
  /** The other long flags, without their dashes, each with its value. */
  readonly settings: readonly (readonly [name: string, value: string])[];
  /** The script, if there is one, and its arguments. */
  readonly operands: readonly string[];
}

/** A reply that needs no engine. */
export interface Reply {
  readonly exitCode: number;
  readonly text: string;
}

const USAGE = `Usage: node [options] [script | -] [arguments]

  -e, --eval CODE       run the code
  -p, --print CODE      run the code and print its value
  -c, --check           check the script's syntax only
  -i, --interactive     read and run one line at a time
  -r, --require MODULE  require a module first
  --import MODULE       import a module first
  --input-type=TYPE     read code or stdin as "module" or "commonjs"
  --test                run test files
  -v, --version         print the version of Node that this sandbox follows
`;

/** They ask for what always holds here, or guest/process/flags.ts or tier-link.ts acts on them. */
const PLAIN_FLAGS = new RegExp(
  `^--(${[
    "enable-source-maps|zero-fill-buffers|no-node-snapshot|no-addons|no-harmony-(atomics|sharedarraybuffer)",
    "experimental-(strip-types|transform-types|detect-module|require-module|json-modules|modules)",
    "no-experimental-(fetch|global-customevent|global-webcrypto)|test-only|test-force-exit",
    "(no|trace)-warnings|(no|throw|trace|pending)-deprecation|abort-on-uncaught-exception",
    "preserve-symlinks|insecure-http-parser|jitless|always-(sparkplug|turbofan)",
  ].join("|")})$`,
);
const VALUE_FLAGS =
  /^(-[erC]|--(eval|require|import|input-type|test-(reporter(-destination)?|name-pattern|timeout)|title|conditions|env-file|unhandled-rejections|disable-warning|redirect-warnings|max-http-header-size))$/;
export const HEAP_SIZE_FLAG = /^(--)?max[-_]old[-_]space[-_]size$/;
const REJECTION_MODES = /^(throw|strict|warn|warn-with-error-code|none)$/;
const VARIABLE_FLAGS = {
  NODE_NO_WARNINGS: "no-warnings",
  NODE_PENDING_DEPRECATION: "pending-deprecation",
  NODE_PRESERVE_SYMLINKS: "preserve-symlinks",
};

/** The flags that the environment stands for. */
export function flagsIn(env: Readonly<Record<string, string | undefined>>): string[] {
  const words = (env.NODE_OPTIONS?.match(/(?:[^\s"]|"(?:\\.|[^"])*")+/g) ?? []).map((word) =>
    word.replace(/\\(.)|"/g, "$1"),
  );
  for (const [name, flag] of Object.entries(VARIABLE_FLAGS)) if (env[name] === "1") words.push(`--${flag}`);
  return env.NODE_REDIRECT_WARNINGS ? [`--redirect-warnings=${env.NODE_REDIRECT_WARNINGS}`, ...words] : words;
}

const refuse = (problem: string): Reply => ({ exitCode: 9, text: `node: ${problem}\n` });

export function parseCommandLine(given: readonly string[], inherited: readonly string[] = []): Invocation | Reply {
  const args = [...inherited, ...given];
  const settings: [string, string][] = [];
  const flags = new Set<string>();
  const preloads: Invocation["preloads"][number][] = [];
  let code: string | undefined;
  let inputType: string | undefined;
  let next = 0;
  while (args[next]?.startsWith("-") && args[next] !== "-" && args[next] !== "--") {
    const word = args[next++] as string;
    const [, flag = word, attached] = /^(--[^=]+)=(.*)$/s.exec(word) ?? [];
    if (flag === "-v" || flag === "--version") return { exitCode: 0, text: `v${NODE_VERSION}\n` };
    if (flag === "-h" || flag === "--help") return { exitCode: 0, text: USAGE };
    if (VALUE_FLAGS.test(flag) || HEAP_SIZE_FLAG.test(flag) || flag === "-pe") {
      const value = attached ?? args[next++];
      if (value === undefined) return refuse(`${flag} requires an argument`);
      if (flag === "-pe") flags.add("print");
      if (/^(-p?e|--eval)$/.test(flag)) code = value;
      else if (flag === "--input-type") inputType = value;
      else if (/^(-r|--require|--import)$/.test(flag))
        preloads.push({ kind: flag === "--import" ? "import" : "require", specifier: value });
      else if (flag === "--unhandled-rejections" && !REJECTION_MODES.test(value))
        return refuse(`invalid value for ${flag}`);
      else if (HEAP_SIZE_FLAG.test(flag) && !/^\d+$/.test(value)) return refuse(`invalid value for ${flag}`);
      else settings.push([flag === "-C" ? "conditions" : flag.slice(2), value]);
    } else if (flag === "-p" || flag === "--print") {
      flags.add("print");
      code = attached ?? (args[next] === undefined || /^-[-a-z]/i.test(args[next] ?? "") ? code : args[next++]);
    } else if (flag === "-c" || flag === "--check") flags.add("check");
    else if (flag === "-i" || flag === "--interactive") flags.add("repl");
    else if (flag === "--test") flags.add("test");
    else if (PLAIN_FLAGS.test(flag)) settings.push([flag.slice(2), ""]);
    else return refuse(`bad option: ${word} (or one that this sandbox does not support)`);
  }
  if (next < inherited.length) return refuse(`${args[next]} is not allowed in NODE_OPTIONS`);
  if (inputType !== undefined && inputType !== "module" && inputType !== "commonjs") {
    return refuse('--input-type must be "module" or "commonjs"');
  }
  if (code !== undefined && (flags.has("check") || flags.has("test")))
    return refuse("--eval cannot be used with --check or --test");
  const operands = args.slice(args[next] === "--" ? next + 1 : next);
  const source = code !== undefined ? "eval" : (operands[0] ?? "-") === "-" ? "stdin" : "file";
  return {
    source,
    mode: (["test", "check", "print", "repl"] as const).find((mode) => flags.has(mode)) ?? "run",
    code: code ?? "",
    inputType,
    preloads,
    execArgv: args.slice(inherited.length, next),
    settings,
    operands,
  };
}
