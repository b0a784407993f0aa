import type { Sandbox } from "sandglass";
import type { Command } from "../command.ts";
import { commandOf, FOREGROUND_FLAGS, runInForeground } from "../foreground.ts";
import { copyFlagged, FILE_FLAG } from "../host-files.ts";
import { withSandbox } from "../open.ts";
import { FROM_FLAG, POLICY_FLAGS, STORE_FLAG } from "../options.ts";
import { screenFilter } from "../print.ts";
import { sourceFile } from "../source-file.ts";

const ANY = Number.POSITIVE_INFINITY;

const run: Command = {
  name: "run",
  operands: "FILE [ARG]... | -- COMMAND...",
  counts: [0, ANY],
  takesCommand: true,
  summary: "Run a file or a command in a fresh sandbox",
  flags: {
    ...POLICY_FLAGS,
    language: { value: "NAME", short: "l", help: "FILE's language, if its name does not tell" },
    ...FILE_FLAG,
    ...FROM_FLAG,
    ...FOREGROUND_FLAGS,
    ...STORE_FLAG,
  },
  examples: [
    "run main.py --timeout 5s --memory 256Mi",
    "run plot.js --file data.csv --out results",
    "run -- 'seq 5 | python3 -c \"print(sum(map(int, open(0))))\"'",
  ],
  async run(call) {
    const [path, ...args] = call.operands;
    const source = path === undefined ? undefined : sourceFile(path, call.text("language"), [...args, ...call.words]);
    const command = source?.command ?? commandOf(call.words);
    return withSandbox(call, { needsClang: source?.needsClang }, async (box) => {
      await copyFlagged(box, call.all("file"));
      for (const [name, bytes] of Object.entries(source?.files ?? {}))
        await box.files.write(name, bytes, { mode: 0o755 });
      return runInForeground(box, command, call);
    });
  },
};

const exec: Command = {
  name: "exec",
  operands: "NAME -- COMMAND...",
  counts: [1, ANY],
  takesCommand: true,
  summary: "Run a command in a stored sandbox",
  flags: { ...POLICY_FLAGS, ...FOREGROUND_FLAGS, ...STORE_FLAG },
  examples: ["exec lab -- python3 -m unittest", "exec lab --allow-host example.com -- curl https://example.com"],
  run(call) {
    const [key, ...words] = call.operands;
    const command = commandOf([...words, ...call.words]);
    return withSandbox(call, { key }, (box) => runInForeground(box, command, call));
  },
};

async function attachTerminal(box: Sandbox, signal: AbortSignal): Promise<number> {
  const { stdin, stdout } = process;
  const size = (): [number, number] => [stdout.columns || 80, stdout.rows || 24];
  const terminal = await box.terminal({ cols: size()[0], rows: size()[1] });
  const filter = screenFilter(true);
  const type = (keys: string): void => terminal.write(keys);
  const resize = (): void => terminal.resize(...size());
  terminal.onData((text) => stdout.write(filter(text)));
  stdin.setRawMode(true).setEncoding("utf8").on("data", type);
  stdout.on("resize", resize);
  signal.addEventListener("abort", () => terminal.close());
  const exitCode = await terminal.exited;
  stdin.off("data", type).setRawMode(false);
  stdout.off("resize", resize);
  return exitCode ?? 1;
}

const shell: Command = {
  name: "shell",
  operands: "[NAME]",
  counts: [0, 1],
  summary: "Open a shell in a stored sandbox, or in a fresh one",
  flags: { ...POLICY_FLAGS, ...STORE_FLAG },
  examples: ["shell lab"],
  run: (call) =>
    withSandbox(call, { key: call.operands[0] }, (box) =>
      process.stdin.isTTY ? attachTerminal(box, call.signal) : runInForeground(box, ["bash"], call),
    ),
};

export const runCommands: readonly Command[] = [run, exec, shell];
