import type { Sandbox, Terminal } from "sandglass";
import { checkOptions, invalid, isRecord } from "../option-checks.ts";
import { within } from "./file-system.ts";
import type { SpawnOptions, WebContainerProcess } from "./types.ts";

/** What a shell reports for a process that `kill` ended, and for one that a limit did. */
const TERMINATED = 143;
const KILLED = 137;
/** Of the output that nobody has read, the newest this many characters are kept. */
const MAX_UNREAD = 8 * 2 ** 20;

function outputOf(terminal: Terminal, isWanted: boolean): ReadableStream<string> {
  let unread = "";
  let hasEnded = false;
  let wake = (): void => {};
  const stopListening = terminal.onData((text) => {
    if (isWanted) unread += text;
    if (unread.length > 2 * MAX_UNREAD) unread = unread.slice(-MAX_UNREAD);
    wake();
  });
  // The last text comes in a microtask of its own.
  const end = (): void =>
    void setTimeout(() => {
      hasEnded = true;
      wake();
    });
  void terminal.exited.then(end);
  const pull = async (controller: ReadableStreamDefaultController<string>): Promise<void> => {
    while (!unread && !hasEnded) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
    if (unread) controller.enqueue(unread);
    else controller.close();
    unread = "";
  };
  return new ReadableStream({ pull, cancel: stopListening }, { highWaterMark: 0 });
}

/** As in the original, each process has a terminal of its own. `onStopped` hears of an end that nobody asked for. */
export async function spawn(
  box: Sandbox,
  workdir: string,
  [program, ...args]: readonly [string, ...string[]],
  options: SpawnOptions,
  onStopped: () => void,
): Promise<WebContainerProcess> {
  const {
    cwd = ".",
    env = {},
    output,
    terminal: size,
  } = checkOptions("The options of spawn", options, ["cwd", "env", "output", "terminal"]);
  if (!isRecord(env)) throw invalid("env", "an object");
  const isShell = /^(\/(usr\/)?bin\/)?jsh$/.test(program);
  const terminal = await box.terminal({
    cols: size?.cols ?? 80,
    rows: size?.rows ?? 24,
    command: isShell && args.length === 0 ? undefined : [isShell ? "bash" : program, ...args],
    cwd: `${cwd}/`.startsWith(`${workdir}/`) ? cwd : within(workdir, cwd),
    env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, String(value)])),
  });
  let isOver = false;
  const isLive = (): boolean => !isOver && box.state !== "closed";
  const exit = terminal.exited.then((code) => {
    const wasAskedFor = !isLive();
    isOver = true;
    if (code === null && !wasAskedFor) onStopped();
    return code ?? (wasAskedFor ? TERMINATED : KILLED);
  });
  const type = (keys: string): void => (isLive() ? terminal.write(keys) : undefined);
  return {
    exit,
    input: new WritableStream({ write: type, close: () => type("\x04") }),
    output: outputOf(terminal, output !== false),
    kill(): void {
      isOver = true;
      void terminal.close();
    },
    resize: ({ cols, rows }): void => (isLive() ? terminal.resize(cols, rows) : undefined),
  };
}
