import { createInterface } from "node:readline";
import { inspect } from "node:util";
import { NODE_VERSION } from "../../../../node-version.ts";
import { evaluate } from "../loader/compile.ts";
import { framesOf } from "../trace/stack.ts";

const HELP = `.break    Leave the expression that is being typed
.exit     Leave the REPL
.help     Print this
Press Ctrl+C to stop what is running, and Ctrl+D to leave.`;
const NAME = "REPL";

function syntaxErrorOf(source: string): Error | undefined {
  try {
    evaluate(source, NAME, { kind: "check", awaits: true });
    return undefined;
  } catch (error) {
    return error as Error;
  }
}

/** True if more lines could make it valid. An open template or comment shows once it is closed. */
function isUnfinished(source: string): boolean {
  return ["", "`", "*/"].some((closer) => {
    const error = syntaxErrorOf(source + closer);
    // The source ends in a newline, so a fault on the line after that is the end of the input.
    return (
      !error ||
      ((framesOf(error)[0]?.line ?? 0) >= source.split("\n").length &&
        (closer === "" || /end of input/.test(error.message)))
    );
  });
}

/** What `node` does at a terminal when it is given no program. The terminal edits the lines. */
export function startRepl(): void {
  const { stdin: input, stdout: output } = process;
  const lines = createInterface({ input, output, terminal: false });
  const show = (value: unknown): string =>
    inspect(value, { colors: output.isTTY && output.getColorDepth() > 2, showProxy: true });
  const report = (error: unknown): void => {
    if (error instanceof RangeError && error.message === "interrupted") {
      output.write("\nUncaught Error: Script execution was interrupted by `SIGINT`\n");
      return;
    }
    Object.assign(globalThis, { _error: error });
    const text = error instanceof Error ? show(error).replace(/\n {4}at .*?( \{)?$/gm, "$1") : show(error);
    output.write(`Uncaught ${text}\n`);
  };
  let pending = "";
  let wasInterrupted = false;
  let giveUp = (): void => {};
  const prompt = (): void => void output.write(pending ? "... " : "> ");

  async function run(source: string): Promise<void> {
    const interrupted = new Promise<never>((_, reject) => {
      giveUp = (): void => reject(new RangeError("interrupted"));
    });
    const running = evaluate(source, NAME, { awaits: true, breaksOnInterrupt: true }) as Promise<{ value: unknown }>;
    const { value } = await Promise.race([running, interrupted]);
    Object.defineProperty(globalThis, "_", { value, writable: true, configurable: true });
    output.write(`${show(value)}\n`);
  }

  async function take(line: string): Promise<void> {
    const command = line.trim();
    if (command === ".exit") process.exit();
    if (command === ".help") output.write(`${HELP}\n`);
    if (command === ".help" || command === ".break" || (command === "" && !pending)) {
      pending = "";
      return;
    }
    const typed = `${pending}${line}\n`;
    // As in Node, braces alone are an object and not a block.
    const source = /^\s*\{.*\}\s*$/s.test(typed) && !syntaxErrorOf(`(${typed})`) ? `(${typed})` : typed;
    const error = syntaxErrorOf(source);
    pending = error && isUnfinished(source) ? typed : "";
    if (!error) await run(source).catch(report);
    else if (!pending) report(error);
  }

  let isBusy = false;
  process.on("uncaughtException", report).on("SIGINT", () => {
    if (isBusy) return giveUp();
    if (wasInterrupted) {
      output.write("\n");
      process.exit();
    }
    wasInterrupted = pending === "";
    output.write(pending ? "\n" : "\n(To exit, press Ctrl+C again or Ctrl+D or type .exit)\n");
    pending = "";
    prompt();
  });
  output.write(`Welcome to Node.js v${NODE_VERSION}.\nType ".help" for more information.\n`);
  prompt();
  (async (): Promise<void> => {
    for await (const line of lines) {
      [isBusy, wasInterrupted] = [true, false];
      await take(line);
      isBusy = false;
      prompt();
    }
    if (input.isTTY) output.write("\n");
    process.exit();
  })();
}
