import { ErrnoError } from "../../fs/errno.ts";
import { O_APPEND, O_CREAT, O_RDONLY, O_TRUNC, O_WRONLY } from "../../fs/open-flags.ts";
import type { Process, Task } from "../../worker/syscalls.ts";
import { isByteLocale, splitIntoBytes } from "./locale.ts";
import { Failure, quoteIfNeeded, strerror, UsageFailure } from "./messages.ts";
import { describeOptions, type Options, parseOptions } from "./options.ts";
import { Reader } from "./reader.ts";
import { encode, joinRawBytes } from "./text.ts";
import { Writer, writeAll } from "./writer.ts";

/** How much work goes by between two pauses, each of which also flushes. */
const PAUSE_UNITS = 1_000_000;

/** Ends a utility that has printed its help or version. */
class Answered {}

/** A running utility: its arguments, buffered output, inputs, fuel and memory. */
export class Tool {
  readonly process: Process;
  readonly name: string;
  readonly args: readonly string[];
  readonly out: Writer;
  /** The exit code, unless the utility returns another. */
  status = 0;
  /** The exit code for an error. */
  readonly failureStatus: number;
  /** Set by `followLocale` in the C locale. Text then holds each byte outside ASCII as a raw byte. */
  isBytewise = false;
  readonly #writers = new Set<Writer>();
  #unbilled = 0;
  /** How much more may be unbilled before a pause is due. */
  #allowance = PAUSE_UNITS;
  #claimed = 0;

  constructor(process: Process, failureStatus = 1) {
    const [path = "", ...args] = process.argv;
    this.process = process;
    this.name = path.slice(path.lastIndexOf("/") + 1);
    this.args = args;
    this.failureStatus = failureStatus;
    this.out = this.writerOf(1);
  }

  /** See `parseOptions`. It also answers `--help` and `--version`. */
  options(spec: string, args = this.args): Options {
    const options = parseOptions(args, `${spec} help version`);
    if (options.has("help")) this.out.write(`Usage: ${this.name} [OPTION]... [ARGUMENT]...\n${describeOptions(spec)}`);
    else if (options.has("version")) this.out.write(`${this.name} (Sandglass)\n`);
    else return options;
    throw new Answered();
  }

  /** For a utility whose results depend on what a character is. Call it before anything is read. */
  followLocale(): void {
    this.isBytewise = isByteLocale((name) => this.process.env[name]);
  }

  /** Text that was not read from a file, such as an argument, in the form that readers give. */
  characters(text: string): string {
    return this.isBytewise ? splitIntoBytes(text) : text;
  }

  /** Notes work, at about a unit a nanosecond. Use it as `if (tool.spend(units)) yield* tool.pause()`. */
  spend(units: number): boolean {
    this.#unbilled += units;
    return this.#unbilled >= this.#allowance || this.out.isFull;
  }

  /** Bills the work so far, flushes, and lets the kernel check limits and run others. */
  *pause(): Task<void> {
    yield* this.flush();
    this.bill();
    this.#allowance = PAUSE_UNITS;
    yield;
  }

  /** Bills the work so far, where there is no way to pause. Throws if the run must end. */
  bill(): void {
    const units = this.#unbilled;
    this.#unbilled = 0;
    this.#allowance -= units;
    this.process.charge(units);
  }

  /** Flushes every writer. Do so before sleeping, or starting or waiting for a process. */
  *flush(): Task<void> {
    for (const writer of this.#writers) if (!writer.isEmpty) yield* writer.flush();
  }

  /** Writes to stdout, and pauses if it is time. */
  *print(text: string): Task<void> {
    this.out.write(text);
    if (this.spend(100 + text.length)) yield* this.pause();
  }

  /** Writes to stderr, after what stdout has buffered. */
  *printError(text: string): Task<void> {
    yield* this.out.flush();
    try {
      yield* writeAll(this.process, this.process.files.get(2), encode(text));
    } catch (error) {
      if (!(error instanceof ErrnoError)) throw error;
    }
  }

  /** Prints "name: message". */
  warn(message: string): Task<void> {
    return this.printError(`${this.name}: ${message}\n`);
  }

  /** Warns, and goes on to exit with an error in the end. */
  complain(message: string): Task<void> {
    this.status = this.failureStatus;
    return this.warn(message);
  }

  /** Counts memory until it is released or the utility exits. Fails at the limit. Returns `bytes`. */
  claim(bytes: number): number {
    if (!this.process.memory.claim(bytes)) throw new Failure("memory exhausted");
    this.#claimed += bytes;
    return bytes;
  }

  release(bytes = this.#claimed): void {
    this.#claimed -= bytes;
    this.process.memory.release(bytes);
  }

  /** Fails unless so many more bytes would fit. Call it before making something whose size the user chose. */
  ensureRoom(bytes: number): void {
    this.release(this.claim(bytes));
  }

  /** The failure for syntax or calls that nest too deeply. */
  tooDeep(what: string): Failure {
    this.process.refuse("stack");
    return new Failure(`${what} nested too deeply`);
  }

  /** Opens a file to read, or the standard input for "-". Failures are `ErrnoError`s. */
  open(name: string): Reader {
    const { files } = this.process;
    if (name === "-") return new Reader(this, files.get(0), name);
    const fd = files.open(joinRawBytes(name), O_RDONLY);
    return new Reader(this, files.get(fd), name, (): void => files.close(fd));
  }

  /** The same, with the failure "name: reason". */
  mustOpen(name: string): Reader {
    try {
      return this.open(name);
    } catch (error) {
      throw new Failure(`${quoteIfNeeded(name)}: ${strerror(error)}`);
    }
  }

  /** Visits each file, or the standard input if there is none. It complains of those that cannot be read, and goes on. */
  *eachInput(
    names: readonly string[],
    visit: (reader: Reader) => Task<void>,
    describe: (name: string) => string = quoteIfNeeded,
  ): Task<void> {
    for (const name of names.length > 0 ? names : ["-"]) {
      let reader: Reader;
      try {
        reader = this.open(name);
      } catch (error) {
        yield* this.complain(`${describe(name)}: ${strerror(error)}`);
        continue;
      }
      if (reader.file.stat().kind === "directory") yield* this.complain(`${quoteIfNeeded(name)}: Is a directory`);
      else yield* visit(reader);
      reader.close();
    }
  }

  /** A writer that is flushed along with stdout. */
  writerOf(fd: number): Writer {
    const writer = new Writer(this.process, fd);
    this.#writers.add(writer);
    return writer;
  }

  /** Opens a file to write. Failures are `ErrnoError`s. */
  create(path: string, appends = false): Writer {
    const flags = O_WRONLY | O_CREAT | (appends ? O_APPEND : O_TRUNC);
    return this.writerOf(this.process.files.open(joinRawBytes(path), flags));
  }

  *close(writer: Writer): Task<void> {
    this.#writers.delete(writer);
    try {
      yield* writer.flush();
    } finally {
      this.process.files.close(writer.fd);
    }
  }
}

function* report(tool: Tool, error: unknown): Task<number> {
  if (error instanceof Answered) return 0;
  if (error instanceof RangeError) {
    // The host's own bounds on strings, arrays, dates and the stack, which a run without limits can reach.
    if (/stack|length|size|alloc|memory/i.test(error.message))
      tool.process.refuse(/stack/i.test(error.message) ? "stack" : "memory");
    yield* tool.warn(error.message);
  } else if (error instanceof Failure) {
    const hint = error instanceof UsageFailure ? `\nTry '${tool.name} --help' for more information.` : "";
    yield* tool.warn(error.message + hint);
    return error.status ?? tool.failureStatus;
  } else yield* tool.warn(`write error: ${strerror(error)}`);
  return tool.failureStatus;
}

/** What a utility does. It returns its exit code, or nothing for `tool.status`. */
export type Main = (tool: Tool) => Task<number> | Task<void>;

/** Makes a program that reports failures as GNU's tools do, flushes, and gives back its memory. */
export function utility(main: Main, failureStatus = 1): (process: Process) => Task<number> {
  return function* (process: Process): Task<number> {
    const tool = new Tool(process, failureStatus);
    try {
      let status: number;
      try {
        status = (yield* main(tool)) ?? tool.status;
      } catch (error) {
        status = yield* report(tool, error);
      }
      yield* tool.flush();
      tool.bill();
      return status;
    } catch (error) {
      return yield* report(tool, error);
    } finally {
      tool.release();
    }
  };
}
