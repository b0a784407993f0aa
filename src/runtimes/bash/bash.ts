import { ErrnoError } from "../../fs/errno.ts";
import { basename } from "../../fs/paths.ts";
import { Failure, strerror } from "../../programs/kit/messages.ts";
import type { Process, Task } from "../../worker/syscalls.ts";
import { USAGE } from "./builtins/flags.ts";
import { readScript } from "./builtins/flow.ts";
import { setLetterOption, setNamedOption, setOption } from "./builtins/set.ts";
import { createShell, initialize, MACHINE, VERSION } from "./create.ts";
import { call } from "./executor/call.ts";
import { FatalError, ShellExit } from "./executor/errors.ts";
import { ExactReader } from "./executor/input.ts";
import { live } from "./executor/lifetime.ts";
import { parseDocument } from "./executor/parsing.ts";
import type { Shell } from "./executor/shell.ts";
import { awaitedBy, runSource } from "./executor/source.ts";
import { expandText } from "./expansion/expand.ts";
import { Session } from "./session.ts";
import { readTemplate } from "./syntax/template.ts";

/** Reads and runs an interactive shell's commands. */
export type Interact = (session: Session) => Task<void>;

/** No profile or rc file is read, so these change nothing. */
const START_UP_OPTIONS = /^--(login|noprofile|norc|noediting)$/;

/** Sets the options, and returns the other arguments. `-c`, `-i` and `-s` are kept among the options as they are. */
function* readOptions(shell: Shell, args: readonly string[]): Task<string[]> {
  let index = 0;
  for (let word = args[0]; word !== undefined && /^[-+]/.test(word); word = args[index]) {
    index++;
    if (word === "--" || word === "-") break;
    if (word === "--version" || word === "--help") {
      const usage = word === "--help" ? "Usage: bash [OPTION]... [FILE | -c COMMAND] [ARGUMENT]...\n" : "";
      yield* shell.printError(`bash (Sandglass), version ${VERSION} (${MACHINE})\n${usage}`, 1);
      throw new ShellExit(0);
    }
    const sign = word.charAt(0);
    if (word === "--posix" || word === "--verbose") setOption(shell, word.slice(2), true);
    else if (word.startsWith("--") && !START_UP_OPTIONS.test(word)) throw new Failure(`${word}: invalid option`);
    for (const letter of word.startsWith("--") ? "" : word.slice(1)) {
      if ("cisl".includes(letter)) shell.options.add(`-${letter}`);
      else if ("oO".includes(letter)) setNamedOption(shell, args[index++] ?? "", sign === "-", letter === "O");
      else setLetterOption(shell, sign, letter);
    }
  }
  if (shell.options.has("-c") && index >= args.length) throw new Failure("-c: option requires an argument");
  return args.slice(index);
}

/** `--template` is how `box.$` starts the shell. It stands for `-c` with the template's source. */
function takeTemplate(shell: Shell, args: readonly string[]): string[] {
  const template = readTemplate(args);
  if (!template) throw new Failure("--template: the arguments do not match their counts");
  shell.options.add("-c");
  shell.values = template.values;
  return [template.source];
}

/** Takes no more input than each command needs, since the command may read the rest. */
function* runInput(shell: Shell): Task<void> {
  const file = shell.process.files.find(0);
  if (!file) return;
  const reader = new ExactReader(shell, file);
  let awaited: string | undefined;
  for (let [text, firstLine, line, hasMore] = ["", 1, 1, true]; hasMore; ) {
    try {
      hasMore = yield* reader.through(10);
    } catch (error) {
      throw new FatalError(`error reading input file: ${strerror(error)}`, USAGE);
    }
    const piece = reader.take().replaceAll("\0", "");
    text += hasMore ? `${piece}\n` : piece;
    line++;
    shell.ensureRoom(text.length);
    if (piece.includes(awaited ?? "")) {
      shell.process.charge(10 * text.length);
      awaited = awaitedBy(shell, text);
    }
    if (hasMore && awaited !== undefined) continue;
    if (/^\s*[^\s#]/m.test(text) && !(yield* runSource(shell, text, { firstLine }))) return;
    [text, firstLine] = ["", line];
  }
}

function* runFile(shell: Shell, path: string): Task<void> {
  let text: string;
  try {
    text = yield* readScript(shell, path);
  } catch (error) {
    const code = error instanceof ErrnoError && error.code;
    const isBinary = code === "ENOEXEC";
    const reason = isBinary ? "cannot execute binary file" : strerror(error);
    yield* shell.printError(`${isBinary ? path : shell.name}: ${path}: ${reason}\n`);
    throw new ShellExit(code === "ENOENT" ? 127 : 126);
  }
  shell.name = path;
  shell.frame = { name: "main", source: path, line: 0, caller: undefined };
  yield* runSource(shell, text, {});
}

/** Turns on the options that a parent shell has exported. */
function* inheritOptions(shell: Shell): Task<void> {
  for (const variable of ["SHELLOPTS", "BASHOPTS"]) {
    for (const name of shell.process.env[variable]?.match(/[^:]+/g) ?? []) {
      try {
        setNamedOption(shell, name, true, variable === "BASHOPTS");
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        yield* shell.warn(error.message);
      }
    }
  }
}

/** Runs the file that BASH_ENV names, if there is one. */
function* runStartUpFile(shell: Shell): Task<void> {
  const written = shell.process.env.BASH_ENV;
  if (!written || shell.options.has("posix") || basename(shell.process.argv[0] ?? "") === "sh") return;
  const path = yield* expandText(shell, parseDocument(shell, written));
  if (shell.process.files.kindOf(path)) yield* call(shell, [".", path.includes("/") ? path : `./${path}`], false);
}

function* start(shell: Shell, interact: Interact | undefined): Task<void> {
  const { options, process } = shell;
  const [name = "bash", ...args] = process.argv;
  shell.name = name;
  initialize(shell);
  let operands: string[];
  try {
    operands = args[0] === "--template" ? takeTemplate(shell, args.slice(1)) : yield* readOptions(shell, args);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    yield* shell.printError(`${name}: ${error.message}\n`);
    throw new ShellExit(USAGE);
  }
  yield* inheritOptions(shell);
  const [first, ...rest] = operands;
  const readsInput = !options.has("-c") && (first === undefined || options.has("-s"));
  const isInteractive = interact && readsInput && process.files.find(0)?.tty && process.files.find(2)?.tty;
  if (!isInteractive) yield* runStartUpFile(shell);
  if (options.has("-c")) {
    [shell.name, shell.positional] = [rest[0] ?? name, rest.slice(1)];
    yield* runSource(shell, first as string, { label: "-c", isLast: true });
  } else if (!readsInput) {
    shell.positional = rest;
    yield* runFile(shell, first as string);
  } else {
    shell.positional = operands;
    options.add("-s");
    yield* isInteractive ? interact(new Session(shell)) : runInput(shell);
  }
}

export function bash(process: Process, interact?: Interact): Task<number> {
  const shell = createShell(process);
  return live(shell, start(shell, interact));
}

/** A builtin as a program of its own, for `env`, `xargs` and `find` to start. */
export function builtinProgram(process: Process): Task<number> {
  const shell = createShell(process);
  const [path = "", ...args] = process.argv;
  shell.name = "";
  function* run(): Task<void> {
    for (const name of ["TZ", "LANG", "LC_ALL", "LC_CTYPE"]) {
      const value = process.env[name];
      if (value) shell.variables.set(name, value);
    }
    shell.status = yield* call(shell, [basename(path), ...args], false);
  }
  return live(shell, run());
}
