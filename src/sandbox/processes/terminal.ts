import { SandboxError } from "../../errors.ts";
import type { OutputBatch, TerminalSpec } from "../../protocol/messages.ts";
import { notify } from "../api/notify.ts";
import type { Terminal, TerminalOptions } from "../api/types.ts";
import { invalid } from "../options/arguments.ts";
import { checkSize } from "../options/terminal-spec.ts";
import type { JobHost } from "../run/job-host.ts";
import { TerminalJob } from "../run/terminal-job.ts";

/** Of what the screen shows before anyone listens, this much is kept. */
const MAX_UNHEARD = 2 ** 20;
const [LINE_FEED, CARRIAGE_RETURN] = [10, 13];

/** On bytes, since `replaceAll` makes a string for each line, and a flood of short lines then stalls the page. */
function withCarriageReturns(bytes: Uint8Array): Uint8Array {
  const longer = new Uint8Array(2 * bytes.length);
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at] === LINE_FEED) longer[length++] = CARRIAGE_RETURN;
    longer[length++] = bytes[at] as number;
  }
  return longer.subarray(0, length);
}

/** What the terminal's programs write, on its way to the listeners. */
class Screen {
  readonly #listeners = new Set<(text: string) => void>();
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  #unheard = "";

  listen(listener: (text: string) => void): () => void {
    if (typeof listener !== "function") throw invalid("listener", "a function", listener);
    this.#listeners.add(listener);
    queueMicrotask(() => this.show(""));
    return (): void => void this.#listeners.delete(listener);
  }

  append({ bytes }: OutputBatch): void {
    this.show(this.#decoder.decode(withCarriageReturns(bytes), { stream: true }));
  }

  show(more: string): void {
    const text = this.#unheard + more;
    this.#unheard = this.#listeners.size > 0 ? "" : text.slice(-MAX_UNHEARD);
    // Later, so that a listener cannot run in the middle of the worker's event.
    for (const listener of text ? this.#listeners : []) {
      queueMicrotask(() => this.#listeners.has(listener) && notify("An onData", listener, text));
    }
  }
}

export interface TerminalHost extends JobHost, Pick<TerminalOptions, "onDisplay"> {
  /** Delivers keys in their turn among the sandbox's calls, so that a command sees the files written before it. */
  sendInTurn(send: () => void): void;
}

/** The shell counts as started once it shows its prompt. */
export async function openTerminal(spec: TerminalSpec, isShell: boolean, host: TerminalHost): Promise<Terminal> {
  const screen = new Screen();
  let onStart = (): void => {};
  const started = new Promise<void>((resolve) => {
    onStart = resolve;
  });
  const output = {
    room: Number.POSITIVE_INFINITY,
    append(batch: OutputBatch): void {
      screen.append(batch);
      // The first prompt.
      onStart();
    },
    close(): void {},
    summary: () => ({ stdout: "", stderr: "", output: "", truncated: false }),
  };
  const wiring = { output, onStart: isShell ? undefined : onStart, onDisplay: host.onDisplay, maxDisplayBytes: 0 };
  const run = host.launch((context) => new TerminalJob(spec, context, wiring));
  await Promise.race([started, run.result]);
  let isClosed = false;
  const exited = run.result.then(
    ({ exitCode, stoppedBy }) => {
      if (exitCode === null && !isClosed)
        screen.show(`\r\n[The terminal was ${stoppedBy === "abort" ? "closed" : `stopped: ${stoppedBy}`}.]\r\n`);
      return exitCode;
    },
    (error: SandboxError) => {
      screen.show(`\r\n[${error.message}]\r\n`);
      return null;
    },
  );
  const send = (deliver: () => void): void => {
    if (isClosed)
      throw new SandboxError("closed", "This terminal is closed.", { hint: "Open another with box.terminal()." });
    host.sendInTurn(deliver);
  };
  return {
    exited,
    write(keys: string): void {
      if (typeof keys !== "string") throw invalid("keys", "a string", keys);
      send(() => run.type(new TextEncoder().encode(keys)));
    },
    onData: (listener) => screen.listen(listener),
    resize(cols: number, rows: number): void {
      const next = checkSize({ cols, rows });
      send(() => run.resize(next));
    },
    async close(): Promise<void> {
      isClosed = true;
      run.stop();
      await exited;
    },
  };
}
