import { attempt } from "../../fs/errno.ts";
import type { Environment, Process, Task } from "../../worker/syscalls.ts";
import { startCommand, startPiped } from "../kit/commands.ts";
import { Failure, orFail } from "../kit/messages.ts";
import { Reader } from "../kit/reader.ts";
import { joinRawBytes } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import type { Writer } from "../kit/writer.ts";
import { RecordReader } from "./record-reader.ts";
import type { Variables } from "./variables.ts";

/** gawk reports a command that a signal ended as this plus the signal. */
const SIGNALLED = 256;

/** The files and commands that a program has opened by name. */
export class Streams {
  readonly #tool: Tool;
  readonly #variables: Variables;
  readonly #writers = new Map<string, { writer: Writer; child?: Process }>();
  readonly #readers = new Map<string, { reader: RecordReader; child?: Process }>();
  readonly #stderr: Writer;
  #stdin: RecordReader | undefined;

  constructor(tool: Tool, variables: Variables) {
    this.#tool = tool;
    this.#variables = variables;
    this.#stderr = tool.writerOf(2);
  }

  /** Failures are `ErrnoError`s. */
  openFile(name: string): RecordReader {
    if (name !== "-" && name !== "/dev/stdin") return new RecordReader(this.#tool.open(name), this.#variables);
    this.#stdin ??= new RecordReader(this.#tool.open("-"), this.#variables);
    return this.#stdin;
  }

  closeFile(reader: RecordReader): void {
    if (reader !== this.#stdin) reader.close();
  }

  *write(operator: string, name: string, text: string): Task<void> {
    const tool = this.#tool;
    if (name === "/dev/stdout" || name === "-") return yield* tool.print(text);
    const writer =
      name === "/dev/stderr"
        ? this.#stderr
        : (this.#writers.get(name)?.writer ?? (yield* this.#openWriter(operator, name)));
    writer.write(text);
    if (writer.isFull || writer === this.#stderr) yield* tool.flush();
  }

  /** Undefined if the file cannot be read. */
  *reader(operator: string, name: string): Task<RecordReader | undefined> {
    const tool = this.#tool;
    const { files } = tool.process;
    let entry = this.#readers.get(name);
    if (entry) return entry.reader;
    yield* tool.flush();
    if (operator === "|") {
      const { child, fd } = startPiped(tool, name, this.#environment(), 1);
      entry = {
        child,
        reader: new RecordReader(new Reader(tool, files.get(fd), name, () => files.close(fd)), this.#variables),
      };
    } else {
      const reader = files.kindOf(name) === "directory" ? undefined : attempt(() => this.openFile(name));
      entry = reader && { reader };
    }
    if (entry) this.#readers.set(name, entry);
    return entry?.reader;
  }

  *system(command: string): Task<number> {
    yield* this.#tool.flush();
    return yield* this.#statusOf(startCommand(this.#tool, command, this.#environment()));
  }

  *close(name: string): Task<number> {
    const [output, input] = [this.#writers.get(name), this.#readers.get(name)];
    this.#writers.delete(name);
    this.#readers.delete(name);
    if (output) yield* this.#tool.close(output.writer);
    if (input) this.closeFile(input.reader);
    const child = output?.child ?? input?.child;
    return child ? yield* this.#statusOf(child) : output || input || name.startsWith("/dev/std") ? 0 : -1;
  }

  *closeAll(): Task<void> {
    for (const name of [...this.#writers.keys(), ...this.#readers.keys()].reverse()) yield* this.close(name);
  }

  *#statusOf(child: Process): Task<number> {
    const { code, signal } = yield* this.#tool.process.join(child);
    return signal ? SIGNALLED + signal : code;
  }

  #environment(): Environment {
    const variables = this.#variables;
    return Object.fromEntries(
      Array.from(variables.table("ENVIRON").entries, ([name, value]) => [name, joinRawBytes(variables.text(value))]),
    );
  }

  *#openWriter(operator: string, name: string): Task<Writer> {
    const tool = this.#tool;
    if (name === "") throw new Failure(`expression for \`${operator}' redirection has null string value`);
    if (operator === "|") yield* tool.flush();
    const piped = operator === "|" ? startPiped(tool, name, this.#environment(), 0) : undefined;
    const writer = piped
      ? tool.writerOf(piped.fd)
      : orFail(`cannot redirect to \`${name}'`, () => tool.create(name, operator === ">>"));
    this.#writers.set(name, { writer, child: piped?.child });
    return writer;
  }
}
