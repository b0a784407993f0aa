import { COOKED, type Process, Signal, Stopped, type Task, type Tty } from "../../../worker/syscalls.ts";
import type { Session } from "../session.ts";
import { LINE_START, placeAfter } from "./columns.ts";
import { complete } from "./completion.ts";
import { LineEditor, type Reader } from "./line-editor.ts";

const READ_BYTES = 4096;
const INTERRUPTED = 128 + Signal.INT;
const KILLED = 128 + Signal.KILL;

function describeStop({ usage, limits }: Process): string {
  const sentences: Partial<Record<string, string>> = {
    timeout: `the time limit of ${limits.timeoutMs} ms was reached`,
    fuel: `the fuel limit of ${limits.fuel} was reached`,
    output: `the output limit of ${limits.maxOutputBytes} bytes was reached`,
    memory: `the memory limit of ${limits.memoryBytes} bytes was reached`,
    stack: "the stack overflowed",
  };
  return sentences[usage.stoppedBy ?? "timeout"] ?? "a program crashed";
}

/** Reads a shell's commands from a terminal. */
class Prompter {
  readonly #session: Session;
  readonly #process: Process;
  readonly #tty: Tty;
  readonly #editor: LineEditor;
  readonly #asShell: Reader;
  readonly #asProgram: Reader = { history: [] };

  constructor(session: Session, tty: Tty) {
    const { process, variables } = session.shell;
    this.#session = session;
    this.#process = process;
    this.#tty = tty;
    tty.discipline ??= new LineEditor(tty);
    this.#editor = tty.discipline as LineEditor;
    const vocabulary = {
      files: process.files,
      commands: (): string[] => session.names("command"),
      variables: (): string[] => session.names("variable"),
      variable: (name: string): string | undefined => variables.get(name),
    };
    this.#asShell = { history: session.shell.history, complete: (line) => complete(line, vocabulary) };
    process.signals.set(Signal.QUIT, "catch");
    if (variables.get("PS1") === undefined) variables.set("PS1", "\\w $ ");
  }

  /** False at the end of the input. */
  *runNext(): Task<boolean> {
    const [session, tty] = [this.#session, this.#tty];
    this.#endLine();
    for (const line of session.takeEndedJobs()) tty.show(`${line.trimEnd()}\n`);
    let text = "";
    do {
      const line = yield* this.#readLine(yield* session.prompt(text ? "PS2" : "PS1", "> "));
      if (line === undefined) {
        session.shell.status = INTERRUPTED;
        return true;
      }
      if (line === "" && text === "") return false;
      text += line;
      if (line === "") break;
      session.shell.ensureRoom(text.length);
    } while (session.isIncomplete(text));
    this.#endLine();
    // Limits count for each command line anew.
    if (!this.#process.parent) this.#process.renewLimits();
    yield* session.run(text);
    // A Ctrl-C that the command has answered must not cancel the next line too.
    this.#process.signals.pending.delete(Signal.INT);
    return true;
  }

  /** Goes on after a limit has stopped a command, with every other process ended. */
  recover(): void {
    const reason = describeStop(this.#process);
    const failure = this.#process.renewLimits();
    this.#editor.drop();
    this.#endLine();
    this.#tty.show(`bash: stopped: ${failure?.message ?? reason}\n`);
    this.#session.shell.status = KILLED;
  }

  #endLine(): void {
    // Escape sequences alone, as after `clear`, leave the cursor where a prompt can go.
    if (placeAfter(LINE_START, this.#tty.currentLine, Number.POSITIVE_INFINITY).column > 0) this.#tty.show("\n");
  }

  /** Undefined if Ctrl-C cancelled it. */
  *#readLine(prompt: string): Task<string | undefined> {
    const [tty, { signals, group }] = [this.#tty, this.#process];
    // The last program may have died before it put these back.
    Object.assign(tty, { mode: COOKED, foreground: group });
    this.#editor.reader = this.#asShell;
    tty.show(prompt);
    try {
      for (;;) {
        if (signals.pending.has(Signal.INT) && !this.#session.shell.traps.has("INT")) {
          signals.pending.delete(Signal.INT);
          return undefined;
        }
        if (signals.pending.size > 0) yield* this.#session.handleSignals();
        else if (tty.readable()) break;
        else yield { ready: (): boolean => signals.pending.size > 0 || tty.readable(), on: "input" };
      }
      const [buffer, decoder] = [new Uint8Array(READ_BYTES), new TextDecoder()];
      let [line, count] = ["", 0];
      do {
        count = yield* tty.read(buffer, null);
        line += decoder.decode(buffer.subarray(0, count), { stream: true });
      } while (count > 0 && !line.endsWith("\n"));
      return line;
    } finally {
      this.#editor.reader = this.#asProgram;
    }
  }
}

export function* interact(session: Session): Task<void> {
  const { process } = session.shell;
  const tty = process.files.get(0).tty as Tty;
  const prompter = new Prompter(session, tty);
  for (let goesOn = true; goesOn; ) {
    try {
      goesOn = yield* prompter.runNext();
    } catch (error) {
      if (!(error instanceof Stopped) || process.parent || process.usage.stoppedBy === "abort") throw error;
      prompter.recover();
    }
  }
  tty.show("exit\n");
}
