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

/** They ask for what always holds here, or the guest library reads them from `execArgv`. */
const PLAIN_FLAGS =
  /^--(enable-source-maps|experimental-(strip-types|transform-types|detect-module|require-module|json-modules|modules)|jitless|always-(sparkplug|turbofan)|no-warnings|no-deprecation|test-only|test-force-exit)$/;
const VALUE_FLAGS = /^(-e|-r|--(eval|require|import|input-type|test-(reporter(-destination)?|name-pattern|timeout)))$/;

const refuse = (problem: string): Reply => ({ exitCode: 9, text: `node: ${problem}\n` });

export function parseCommandLine(args: readonly string[]): Invocation | Reply {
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
    if (VALUE_FLAGS.test(flag) || flag === "-pe") {
      const value = attached ?? args[next++];
      if (value === undefined) return refuse(`${flag} requires an argument`);
      if (flag === "-pe") flags.add("print");
      if (/^(-p?e|--eval)$/.test(flag)) code = value;
      else if (flag === "--input-type") inputType = value;
      else if (!flag.startsWith("--test"))
        preloads.push({ kind: flag === "--import" ? "import" : "require", specifier: value });
    } else if (flag === "-p" || flag === "--print") {
      flags.add("print");
      code = attached ?? (args[next] === undefined || /^-[-a-z]/i.test(args[next] ?? "") ? code : args[next++]);
    } else if (flag === "-c" || flag === "--check") flags.add("check");
    else if (flag === "-i" || flag === "--interactive") flags.add("repl");
    else if (flag === "--test") flags.add("test");
    else if (!PLAIN_FLAGS.test(flag)) return refuse(`bad option: ${word} (or one that this sandbox does not support)`);
  }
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
    execArgv: args.slice(0, next),
    operands,
  };
}
