import { resolvePath } from "../../fs/paths.ts";
import type { Allowed } from "../../http/allow-list.ts";
import { LANGUAGE_NAMES, LANGUAGES, languageNamed, listed, snippetFileOf } from "../../protocol/languages.ts";
import { type Limits, mapLimits, namesIn, RUN_LIMITS } from "../../protocol/limits.ts";
import type { CommandLine, CommandSpec, JobSettings, RuntimeSpec, Stdin } from "../../protocol/messages.ts";
import type { Command, Language, RunOptions } from "../api/types.ts";
import { isInputSource } from "../run/live-input.ts";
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
import { audienceOf, demandTraceable } from "./audience.ts";

export const LIMIT_NAMES = namesIn(RUN_LIMITS);
export const RUN_OPTION_NAMES = [
  ...LIMIT_NAMES,
  "cwd",
  "env",
  "stdin",
  "signal",
  "deterministic",
  "onDisplay",
  "events",
  "trace",
  "countSleep",
] as const;

/** The options of a run that stay on the page. */
export type Wiring = Pick<RunOptions, "stdin" | "signal" | "onDisplay" | "events">;

export const wiringOf = ({ stdin, signal, onDisplay, events }: Wiring): Wiring => ({
  stdin,
  signal,
  onDisplay,
  events,
});

export const WORKSPACE = "/workspace";
const VIRTUAL_NOW = Date.UTC(2025, 0, 1);

/** A line that starts an engine, and in which no character means anything to a shell. */
const PLAIN_LINE = /^ *(node|python3?)( +[\w.,:/@%+=-]+)* *$/;

/** What a sandbox gives each of its runs. */
export interface RunDefaults {
  readonly env: Readonly<Record<string, string>>;
  readonly limits: Readonly<Required<Limits>>;
  readonly allowed?: readonly Allowed[];
  readonly secrets?: Readonly<Record<string, string>>;
  readonly runtimes?: readonly RuntimeSpec[];
  readonly functionNames?: readonly string[];
  /** Whether the time limit is the caller's own. */
  readonly hasOwnTimeLimit?: boolean;
}

export function languageOf(name: unknown): Language {
  const language = typeof name === "string" ? languageNamed(name) : undefined;
  if (!language) throw invalid("language", listed(LANGUAGE_NAMES.map((each) => `"${each}"`)), name);
  return language;
}

/** The optional runtime that a language needs, if it needs one. `how` says where the caller passes it. */
export function runtimeFor(
  language: Language,
  runtimes: readonly RuntimeSpec[],
  how: (call: string) => string,
): RuntimeSpec[] {
  const { title, runtime } = LANGUAGES[language];
  const found = runtimes.filter(({ name }) => name === runtime?.name).slice(0, 1);
  if (!runtime || found.length > 0) return found;
  const hint = `Install ${runtime.peer}, import { ${runtime.name} } from "sandglass/${runtime.name}", and pass ${how(`${runtime.name}()`)}.`;
  throw unsupported(`Sandglass cannot run ${title} without the ${runtime.name}() runtime.`, hint);
}

export function limitsWith(defaults: Readonly<Required<Limits>>, given: Limits): Required<Limits> {
  return mapLimits(RUN_LIMITS, ({ least, unit }, name) => {
    const value = given[name];
    if (value === undefined) return defaults[name];
    // What is left of a deadline is seldom a whole number.
    return checkLimit(
      name,
      unit === "time" && typeof value === "number" && value > 0 ? Math.ceil(value) : value,
      least,
    );
  });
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

export function commandLine(command: Command, runtimes: readonly RuntimeSpec[] = []): CommandLine {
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
  const known = languageOf(language);
  runtimeFor(known, runtimes, (call) => `runtimes: [${call}]`);
  const name = snippetFileOf(known);
  if (typeof code !== "string") throw invalid("code", "a string", code);
  return { argv: [...LANGUAGES[known].command, name], snippet: { name, code } };
}

export function stdinSpec(stdin: RunOptions["stdin"] = ""): Stdin {
  const bytes = copyBytes(stdin);
  if (bytes) return bytes;
  if (isInputSource(stdin)) return "live";
  throw invalid("stdin", "a string, a Uint8Array, or an async iterable or a stream of those", stdin);
}

function deterministicSpec(deterministic: RunOptions["deterministic"] = false): JobSettings["deterministic"] {
  if (deterministic === false) return undefined;
  const given = deterministic === true ? {} : checkOptions("deterministic", deterministic, ["seed", "now"]);
  const { seed = 0, now = VIRTUAL_NOW } = given;
  return {
    seed: checkInteger("deterministic.seed", seed, Number.MIN_SAFE_INTEGER),
    now: checkInteger("deterministic.now", now, 0),
  };
}

/** Checks the options that every kind of job has, and copies them into the form that a worker takes. */
export function jobSettings(options: RunOptions, defaults: RunDefaults): JobSettings {
  const { signal, cwd: given = WORKSPACE } = options;
  if (signal !== undefined && typeof signal?.addEventListener !== "function")
    throw invalid("signal", "an AbortSignal", signal);
  const cwd = resolvePath(WORKSPACE, checkText("cwd", given));
  const { secrets = {}, allowed = [], runtimes = [], functionNames = [] } = defaults;
  const env = envWith({ PWD: cwd, ...defaults.env }, options.env);
  const clash = Object.keys(options.env ?? {}).find((name) => Object.hasOwn(secrets, name));
  if (clash !== undefined) throw invalid("A name in env", "other than those in secrets", clash);
  return {
    cwd,
    env: { ...env, ...secrets },
    secretNames: Object.keys(secrets),
    allowed,
    runtimes,
    functionNames,
    audience: audienceOf(options),
    limits: limitsWith(defaults.limits, options),
    deterministic: deterministicSpec(options.deterministic),
  };
}

export function commandSpec(command: Command, options: RunOptions, defaults: RunDefaults): CommandSpec {
  const settings = jobSettings(options, defaults);
  const line = commandLine(command, defaults.runtimes);
  demandTraceable(settings.audience, line.argv);
  return { kind: "command", ...settings, ...line, stdin: stdinSpec(options.stdin), isBackground: false };
}
