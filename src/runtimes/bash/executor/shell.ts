import { ErrnoError } from "../../../fs/errno.ts";
import { isByteLocale, splitIntoBytes } from "../../../programs/kit/locale.ts";
import { quotedIfNeeded } from "../../../programs/kit/quote.ts";
import { encode } from "../../../programs/kit/text.ts";
import { CHUNK_BYTES, Writer, writeAll } from "../../../programs/kit/writer.ts";
import type { Environment, OpenFile, Process, Task } from "../../../worker/syscalls.ts";
import type { Assignment, Command } from "../syntax/ast.ts";
import { printDefinition } from "../syntax/print.ts";
import { PLACEHOLDER, type Template } from "../syntax/template.ts";
import { COMPUTED } from "./computed.ts";
import { FatalError, outOfMemory } from "./errors.ts";
import { DEFAULT_OPTIONS } from "./options.ts";
import type { Value } from "./scopes.ts";
import { type VariableHost, Variables } from "./variables.ts";

export type Builtin = (shell: Shell, args: readonly string[], name: string) => number | Task<number>;

/** The parts of the interpreter that its own lower layers call. */
export interface Interpreter {
  readonly builtins: ReadonlyMap<string, Builtin>;
  /** With `isLast`, nothing follows in this process, so a program may take its place. */
  execute(shell: Shell, command: Command, isLast?: boolean): Task<number>;
  runText(shell: Shell, text: string, label: string): Task<number>;
  /** Expands a subscript where there is no way to wait. */
  expandAtOnce(shell: Shell, subscript: string): string;
}

export interface ShellFunction {
  readonly body: Command;
  readonly source: string;
  readonly line: number;
  readonly bytes: number;
  /** `x` if it is exported, and `r` if it is read-only. */
  readonly flags: string;
}

/** A running function or file. `line` is where it was called. */
export interface Frame {
  readonly name: string;
  readonly source: string;
  readonly line: number;
  readonly caller: Frame | undefined;
}

export interface BackgroundJob {
  /** 0 for one that `jobs` does not list. */
  id: number;
  readonly processes: readonly Process[];
  readonly command: Command;
}

/** Of functions, `eval`, `source`, traps and subshells together. */
const MAX_DEPTH = 10_000;
const LEVEL_BYTES = 2048;

/** The state of a shell, or of a subshell. */
export class Shell implements VariableHost {
  readonly process: Process;
  readonly interpreter: Interpreter;
  readonly variables: Variables;
  readonly options: Set<string>;
  readonly functions: Map<string, ShellFunction>;
  readonly aliases: Map<string, string>;
  /** By name: EXIT, ERR, DEBUG, RETURN, or a signal's without SIG. */
  readonly traps = new Map<string, string>();
  /** What `trap` lists in a subshell that has set none. */
  parentTraps: ReadonlyMap<string, string> | undefined;
  /** The lines that were typed at the prompt. */
  readonly history: string[];
  jobs: BackgroundJob[] = [];
  /** What `jobs` lists in a subshell, which cannot wait for them. */
  readonly parentJobs: readonly BackgroundJob[] = [];
  /** The descriptors of process substitutions, which are closed after their command. */
  readonly substitutions: number[] = [];
  /** The processes of `>(...)`, which the shell outlives so that the end of a run does not cut their output short. */
  sinks: Process[] = [];
  /** The arguments of the running builtin that were written as `name=(...)`. */
  lists: ReadonlyMap<string, Assignment> | undefined;
  /** The standard input that the shell started with. */
  readonly firstInput: OpenFile | undefined;
  /** Set by `local -`: puts the options back when the function returns. */
  savedOptions: (() => void) | undefined;
  /** A message from code that cannot wait to print it. It follows the running command. */
  complaint: string | undefined;
  /** Set while text is expanded in which a command substitution is an error. */
  refusesCommands = false;
  /** Set by `!` for the command that it starts, whose own failure is no error. */
  isNegated = false;
  /** Set by `exec`, whose redirections last. */
  keepsRedirections = false;
  /** The status of the last command substitution of the command that is being expanded. */
  substitutionStatus: number | undefined;
  /** The `break`, `continue` or `return` that is under way, and for how many loops. */
  jump: "break" | "continue" | "return" | undefined;
  jumpCount = 0;
  random: { seed: number; last: number } | undefined;
  loopDepth = 0;
  subshellDepth = 0;
  /** The status that the shell is exiting with, while its EXIT trap runs. */
  exitStatus = 0;
  /** What has been claimed for the arguments that `set` gave. */
  positionalBytes = 0;
  /** The memory that a subshell counts for what its parent holds. */
  inheritedBytes = 0;
  /** Set once another program is to take the process, and its descriptors must stay as they are. */
  isReplaced = false;
  /** The traps that are running, none of which is started again. */
  readonly runningTraps = new Set<string>();

  // A subshell starts with its parent's values of the rest.
  name = "bash";
  positional: readonly string[] = [];
  /** The words of each value, if the shell runs a template. */
  values: Template["values"] = [];
  pid: number;
  cwd: string;
  folderStack: readonly string[] = [];
  status = 0;
  pipeStatus: readonly number[] = [0];
  line = 0;
  /** For BASH_COMMAND: a command, or the text of a part of one. */
  command: Command | string | undefined;
  frame: Frame | undefined;
  lastArgument = "";
  lastBackground: number | undefined;
  startMs: number;
  /** Above zero where a failure is being tested, so that `set -e` and the ERR trap let it pass. */
  testDepth = 0;
  /** How many times `set -x` repeats the first character of PS4, less one. */
  traceDepth = 0;
  /** Where `getopts` is within a word. */
  optionOffset = 0;
  depth = 0;

  constructor(process: Process, interpreter: Interpreter, parent?: Shell) {
    this.process = process;
    this.interpreter = interpreter;
    this.variables = new Variables(this, parent?.variables);
    this.options = new Set(parent?.options ?? DEFAULT_OPTIONS);
    this.functions = new Map(parent?.functions);
    this.aliases = new Map(parent?.aliases);
    this.history = parent?.history ?? [];
    this.pid = parent?.pid ?? process.pid;
    this.firstInput = parent ? parent.firstInput : process.files.find(0);
    this.cwd = parent?.cwd ?? process.files.cwd;
    this.startMs = parent?.startMs ?? process.clock.monotonicMs();
    if (!parent) return;
    const { name, positional, folderStack, status, pipeStatus, line, command, frame } = parent;
    const { lastArgument, lastBackground, testDepth, traceDepth, optionOffset, depth } = parent;
    Object.assign(this, { name, positional, folderStack, status, pipeStatus, line, command, frame });
    Object.assign(this, { lastArgument, lastBackground, testDepth, traceDepth, optionOffset, depth });
    this.values = parent.values;
    this.subshellDepth = parent.subshellDepth + 1;
    this.parentJobs = parent.jobs;
    this.parentTraps = parent.parentTraps ?? parent.traps;
    for (const [trap, action] of parent.traps) {
      const option = trap === "ERR" ? "errtrace" : trap === "DEBUG" || trap === "RETURN" ? "functrace" : "";
      if (action === "" || this.options.has(option)) this.traps.set(trap, action);
    }
  }

  get isInteractive(): boolean {
    return this.options.has("-i") && this.subshellDepth === 0;
  }

  /** Whether the locale is C, in which each byte is a character. */
  get isBytewise(): boolean {
    return isByteLocale((name) => this.variables.get(name));
  }

  /** The text as the locale divides it, for counting, slicing and matching. `joinRawBytes` is the reverse. */
  characters(text: string): string {
    if (!this.isBytewise) return text;
    this.process.charge(text.length >> 2);
    return splitIntoBytes(text);
  }

  expandSubscript(subscript: string): string {
    return this.interpreter.expandAtOnce(this, subscript);
  }

  complain(message: string): void {
    this.complaint ??= message;
  }

  compute(name: string): Value {
    return COMPUTED[name]?.(this);
  }

  onAssign(name: string, value: string): void {
    if (name === "OPTIND") this.optionOffset = 0;
    else if (name === "RANDOM") this.random = { seed: Number(value) >>> 0, last: 0 };
    else if (name === "SECONDS") this.startMs = this.process.clock.monotonicMs() - 1000 * (Number(value) || 0);
  }

  /** What a program that is started now gets. */
  environment(): Environment {
    const entries: [string, string][] = [];
    for (const name of this.variables.names()) {
      const value = this.variables.exported(name);
      if (value !== undefined) entries.push([name, value]);
    }
    for (const [name, { flags, body }] of this.functions) {
      if (flags.includes("x")) entries.push([`BASH_FUNC_${name}%%`, printDefinition(body).replace("\n", "")]);
    }
    return Object.fromEntries(entries);
  }

  /** Counts memory, or ends the shell. Returns `bytes`. */
  claim(bytes: number): number {
    if (!this.process.memory.claim(bytes)) throw outOfMemory();
    return bytes;
  }

  release(bytes: number): void {
    this.process.memory.release(bytes);
  }

  /** Ends the shell unless so many more characters would fit. */
  ensureRoom(length: number): void {
    if (length > CHUNK_BYTES) this.release(this.claim(2 * length));
  }

  /** Counts one more level of recursion, and returns the function that takes it back. */
  deepen(): () => void {
    if (this.depth >= MAX_DEPTH) {
      this.process.refuse("stack");
      throw new FatalError(`maximum nesting level exceeded (${MAX_DEPTH})`, 2);
    }
    this.claim(LEVEL_BYTES);
    this.depth++;
    return (): void => {
      this.depth--;
      this.release(LEVEL_BYTES);
    };
  }

  /** Failures are `ErrnoError`s. */
  print(text: string, fd = 1): Task<void> {
    if (text.length <= CHUNK_BYTES) return writeAll(this.process, this.process.files.get(fd), encode(text));
    const writer = new Writer(this.process, fd);
    writer.write(text);
    return writer.flush();
  }

  /** Source as it is shown, with a template's values in place of their placeholders. It is not fit to be parsed. */
  withValues(source: string): string {
    if (this.values.length === 0) return source;
    return source.replace(PLACEHOLDER, (_, index) => (this.values[index] ?? []).map(quotedIfNeeded).join(" "));
  }

  /** The text is lost if the descriptor is closed or full. */
  *printError(text: string, fd = 2): Task<void> {
    try {
      yield* this.print(this.withValues(text), fd);
    } catch (error) {
      if (!(error instanceof ErrnoError)) throw error;
    }
  }

  /** Prints a message after the script's name and line. */
  warn(message: string, line = this.line, label = ""): Task<void> {
    const place = `${this.frame?.source ?? this.name}: ${label && `${label}: `}line ${line}`;
    const prefix = this.options.has("-i") ? "bash: " : this.name === "" ? "" : `${place}: `;
    return this.printError(`${prefix}${message}\n`);
  }
}
