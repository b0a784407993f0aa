import { SandboxError } from "../../errors.ts";
import type { OutputBatch, TerminalSize } from "../../worker/protocol.ts";
import { checkInteger, checkOptions, invalid } from "../arguments.ts";
import { type RunDefaults, runSpec } from "../run-spec.ts";
import type { Terminal, TerminalOptions } from "../types.ts";
import type { Launch } from "./background.ts";

const LARGEST_SIZE = 65_535;
/** Of what the screen shows before anyone listens, this much is kept. */
const MOST_UNHEARD = 2 ** 20;
const [LINE_FEED, CARRIAGE_RETURN] = [10, 13];

function checkSize({ cols, rows }: TerminalSize): TerminalSize {
  const check = (name: string, value: number): number => Math.min(checkInteger(name, value, 1), LARGEST_SIZE);
  return { cols: check("cols", cols), rows: check("rows", rows) };
}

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
    this.#unheard = this.#listeners.size > 0 ? "" : text.slice(-MOST_UNHEARD);
    // Each in a task of its own, so that one that throws is not taken for a fault of the worker.
    if (text)
      for (const listener of this.#listeners) queueMicrotask(() => this.#listeners.has(listener) && listener(text));
  }
}

/** `onUse` is called for each key, and throws if the sandbox is closed. */
export async function openTerminal(
  options: TerminalOptions,
  defaults: RunDefaults,
  launch: Launch,
  onUse: () => void,
): Promise<Terminal> {
  const { command, cwd, env } = checkOptions("box.terminal", options, ["cols", "rows", "command", "cwd", "env"]);
  const terminal = checkSize(options);
  const isShell = command === undefined;
  // Only the shell starts its limits anew for each line, and nothing of a terminal's output is kept.
  const maxOutputBytes = isShell ? undefined : Number.POSITIVE_INFINITY;
  const spec = runSpec(
    command ?? ["bash", "-i"],
    { cwd, env, maxOutputBytes },
    { ...defaults, env: { TERM: "xterm-256color", ...defaults.env } },
  );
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
  const run = launch({ ...spec, terminal, isBackground: true }, { output, onStart: isShell ? undefined : onStart });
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
  const use = (): void => {
    if (isClosed)
      throw new SandboxError("closed", "This terminal is closed.", { hint: "Open another with box.terminal()." });
    onUse();
  };
  return {
    exited,
    write(keys: string): void {
      if (typeof keys !== "string") throw invalid("keys", "a string", keys);
      use();
      run.call("type", run.id, new TextEncoder().encode(keys));
    },
    onData: (listener) => screen.listen(listener),
    resize(cols: number, rows: number): void {
      const next = checkSize({ cols, rows });
      use();
      run.call("resize", run.id, next);
    },
    async close(): Promise<void> {
      isClosed = true;
      run.stop();
      await exited;
    },
  };
}
