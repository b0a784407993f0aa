import { resolvePath } from "../fs/paths.ts";
import type { Allowed } from "../http/allow-list.ts";
import type { Limits } from "../limits/limits.ts";
import type { RunSpec, RuntimeLanguage } from "../worker/protocol.ts";
import {
  checkInteger,
  checkLimit,
  checkOptions,
  checkText,
  copyBytes,
  invalid,
  isRecord,
  unsupported,
} from "./arguments.ts";
import type { Command, RunOptions } from "./types.ts";

export const LIMIT_NAMES = ["timeoutMs", "fuel", "memoryBytes", "maxOutputBytes", "maxProcesses"] as const;
export const RUN_OPTION_NAMES = [...LIMIT_NAMES, "cwd", "env", "stdin", "signal", "deterministic"] as const;

export const WORKSPACE = "/workspace";
const VIRTUAL_NOW = Date.UTC(2025, 0, 1);

const LANGUAGES: Readonly<Record<RuntimeLanguage, RegExp>> = {
  javascript: /^(javascript|js|node|nodejs)$/i,
  typescript: /^(typescript|ts)$/i,
  python: /^(python3?|py)$/i,
  bash: /^(bash|sh|shell)$/i,
};
const PLANNED_LANGUAGES = /^(c|cpp|c\+\+)$/i;
const SNIPPET_COMMANDS: Readonly<Record<RuntimeLanguage, readonly [program: string, file: string]>> = {
  javascript: ["node", "main.js"],
  typescript: ["node", "main.ts"],
  python: ["python3", "main.py"],
  bash: ["bash", "main.sh"],
};
/** A line that starts an engine, and in which no character means anything to a shell. */
const PLAIN_LINE = /^ *(node|python3?)( +[\w.,:/@%+=-]+)* *$/;

/** What a sandbox gives each of its runs. */
export interface RunDefaults {
  readonly env: Readonly<Record<string, string>>;
  readonly limits: Readonly<Required<Limits>>;
  readonly allowed?: readonly Allowed[];
  readonly secrets?: Readonly<Record<string, string>>;
  /** Whether the time limit is the caller's own. */
  readonly hasOwnTimeLimit?: boolean;
}

export function languageOf(name: unknown): RuntimeLanguage {
  if (typeof name === "string") {
    for (const [language, names] of Object.entries(LANGUAGES)) if (names.test(name)) return language as RuntimeLanguage;
    if (PLANNED_LANGUAGES.test(name))
      throw unsupported(`This version cannot run ${name}.`, "Use JavaScript, TypeScript, Python or bash.");
  }
  throw invalid("language", '"javascript", "typescript", "python" or "bash"', name);
}

export function limitsWith(defaults: Readonly<Required<Limits>>, given: Limits): Required<Limits> {
  const limits = { ...defaults };
  for (const name of LIMIT_NAMES) {
    const value = given[name];
    if (value === undefined) continue;
    // What is left of a deadline is seldom a whole number.
    const whole = name === "timeoutMs" && typeof value === "number" && value > 0 ? Math.ceil(value) : value;
    limits[name] = checkLimit(name, whole, name === "maxOutputBytes" ? 0 : 1);
  }
  return limits;
}

export function withoutTimeLimit(defaults: RunDefaults): RunDefaults {
  return { ...defaults, limits: { ...defaults.limits, timeoutMs: Number.POSITIVE_INFINITY } };
}

export function envWith(defaults: Readonly<Record<string, string>>, given: unknown = {}): Record<string, string> {
  if (!isRecord(given)) throw invalid("env", "an object of strings", given);
  for (const [name, value] of Object.entries(given)) {
    if (!/^[^=\0]+$/.test(name)) throw invalid("A name in env", 'some text with no "=" or NUL in it', name);
    checkText(`env.${name}`, value);
  }
  return { ...defaults, ...(given as Record<string, string>) };
}

function commandSpec(command: Command): Pick<RunSpec, "argv" | "snippet"> {
  if (typeof command === "string") {
    return {
      argv: PLAIN_LINE.test(command) ? command.trim().split(/ +/) : ["bash", "-c", "--", checkText("command", command)],
    };
  }
  if (Array.isArray(command) && command.length > 0) {
    return { argv: Array.from(command, (word, index) => checkText(`command[${index}]`, word)) };
  }
  if (!isRecord(command))
    throw invalid("command", "a shell line, an argv that names a program, or { language, code }", command);
  const { language, code } = checkOptions("A snippet", command, ["language", "code"]);
  const [program, name] = SNIPPET_COMMANDS[languageOf(language)];
  if (typeof code !== "string") throw invalid("code", "a string", code);
  return { argv: [program, name], snippet: { name, code } };
}

function stdinSpec(stdin: RunOptions["stdin"] = ""): RunSpec["stdin"] {
  const bytes = copyBytes(stdin);
  if (bytes) return bytes;
  if (typeof (stdin as AsyncIterable<unknown> | null)?.[Symbol.asyncIterator] === "function") return "live";
  throw invalid("stdin", "a string, a Uint8Array or an async iterable of those", stdin);
}

function deterministicSpec(deterministic: RunOptions["deterministic"] = false): RunSpec["deterministic"] {
  if (deterministic === false) return undefined;
  const given = deterministic === true ? {} : checkOptions("deterministic", deterministic, ["seed", "now"]);
  const { seed = 0, now = VIRTUAL_NOW } = given;
  return {
    seed: checkInteger("deterministic.seed", seed, Number.MIN_SAFE_INTEGER),
    now: checkInteger("deterministic.now", now, 0),
  };
}

/** Checks a run's arguments, and copies them into the form that a worker takes. */
export function runSpec(command: Command, options: RunOptions, defaults: RunDefaults): RunSpec {
  const { signal, cwd: given = WORKSPACE } = options;
  if (signal !== undefined && typeof signal?.addEventListener !== "function")
    throw invalid("signal", "an AbortSignal", signal);
  const cwd = resolvePath(WORKSPACE, checkText("cwd", given));
  const { secrets = {}, allowed } = defaults;
  const env = envWith({ PWD: cwd, ...defaults.env }, options.env);
  const clash = Object.keys(options.env ?? {}).find((name) => Object.hasOwn(secrets, name));
  if (clash !== undefined) throw invalid("A name in env", "other than those in secrets", clash);
  return {
    ...commandSpec(command),
    cwd,
    env: { ...env, ...secrets },
    secretNames: Object.keys(secrets),
    allowed,
    stdin: stdinSpec(options.stdin),
    limits: limitsWith(defaults.limits, options),
    deterministic: deterministicSpec(options.deterministic),
  };
}
