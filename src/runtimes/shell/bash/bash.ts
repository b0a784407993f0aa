import { ErrnoError } from "../../../fs/errno.ts";
import { basename } from "../../../fs/paths.ts";
import type { Process } from "../../../worker/process.ts";
import type { Task } from "../../../worker/task.ts";
import { USAGE } from "../builtins/flags.ts";
import { readScript } from "../builtins/flow.ts";
import { setLetterOption, setNamedOption } from "../builtins/set.ts";
import { call } from "../executor/call.ts";
import { FatalError, ShellExit } from "../executor/errors.ts";
import { ExactReader } from "../executor/input.ts";
import { live } from "../executor/lifetime.ts";
import type { Shell } from "../executor/shell.ts";
import { awaitedBy, runSource } from "../executor/source.ts";
import { Failure, strerror } from "../kit/messages.ts";
import { createShell, initialize, MACHINE, VERSION } from "./create.ts";
import { Session } from "./session.ts";

/** Reads and runs an interactive shell's commands. */
export type Interact = (session: Session) => Task<void>;

/** There are no start-up files to read, so these change nothing. */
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
    if (word === "--posix" || word === "--verbose") shell.options.add(word.slice(2));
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
    const piece = reader.take();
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
    yield* shell.printError(`${shell.name}: ${path}: ${strerror(error)}\n`);
    throw new ShellExit(error instanceof ErrnoError && error.code === "ENOENT" ? 127 : 126);
  }
  if (text.slice(0, 80).split("\n", 1)[0]?.includes("\0")) {
    yield* shell.printError(`${path}: ${path}: cannot execute binary file\n`);
    throw new ShellExit(126);
  }
  shell.name = path;
  shell.frame = { name: "main", source: path, line: 0, caller: undefined };
  yield* runSource(shell, text, {});
}

function* start(shell: Shell, interact: Interact | undefined): Task<void> {
  const { options, process } = shell;
  const [name = "bash", ...args] = process.argv;
  shell.name = name;
  initialize(shell);
  let operands: string[];
  try {
    operands = yield* readOptions(shell, args);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    yield* shell.printError(`${name}: ${error.message}\n`);
    throw new ShellExit(USAGE);
  }
  const [first, ...rest] = operands;
  if (options.has("-c")) {
    [shell.name, shell.positional] = [rest[0] ?? name, rest.slice(1)];
    yield* runSource(shell, first as string, { label: "-c", isLast: true });
  } else if (first !== undefined && !options.has("-s")) {
    shell.positional = rest;
    yield* runFile(shell, first);
  } else {
    shell.positional = operands;
    options.add("-s");
    const isAtTerminal = process.files.find(0)?.tty && process.files.find(2)?.tty;
    yield* interact && isAtTerminal ? interact(new Session(shell)) : runInput(shell);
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
    if (process.env.TZ) shell.variables.set("TZ", process.env.TZ);
    shell.status = yield* call(shell, [basename(path), ...args], false);
  }
  return live(shell, run());
}
