import { constants } from "node:os";
import { SandboxError } from "sandglass";
import { version } from "../../package.json";
import { badUsage, Call, type Command } from "./command.ts";
import { evalCommand } from "./commands/eval.ts";
import { mcpCommand } from "./commands/mcp.ts";
import { packagesCommand } from "./commands/packages.ts";
import { runCommands } from "./commands/run.ts";
import { sandboxCommands } from "./commands/sandboxes.ts";
import { snapshotCommands } from "./commands/snapshots.ts";
import { helpFor, overview } from "./help.ts";
import { print, toJson, warn } from "./print.ts";

const COMMANDS: readonly Command[] = [
  ...runCommands,
  evalCommand,
  mcpCommand,
  ...sandboxCommands,
  ...snapshotCommands,
  packagesCommand,
];
const BAD_USAGE = 2;

const args = process.argv.slice(2);
const ownArgs = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
const interruption = new AbortController();

async function perform(): Promise<number | undefined> {
  const wantsHelp = args[0] === "help" || ownArgs.includes("--help") || ownArgs.includes("-h");
  const words = args.slice(args[0] === "help" ? 1 : 0);
  if (words[0] === "--version" || words[0] === "-v") return void print(version);
  const command = COMMANDS.find(({ name }) => name.split(" ").every((word, at) => words[at] === word));
  if (command && wantsHelp) return void print(helpFor(command));
  if (command) return command.run(new Call(command, words.slice(command.name.split(" ").length), interruption.signal));
  const group = COMMANDS.filter(({ name }) => name.startsWith(`${words[0]} `));
  if (wantsHelp) return void print(overview(group.length > 0 ? group : COMMANDS));
  if (words.length === 0) {
    process.stderr.write(`${overview(COMMANDS)}\n`);
    return BAD_USAGE;
  }
  const name = words.slice(0, group.length > 0 ? 2 : 1).join(" ");
  throw badUsage(`There is no command ${JSON.stringify(name)}.`, "See sandglass --help.");
}

function explain(error: unknown): number {
  if (!(error instanceof SandboxError)) throw error;
  const { code, message, hint } = error;
  warn(`${message} ${hint}`.trimEnd());
  if (ownArgs.includes("--json")) print(toJson({ error: { code, message, hint } }));
  return BAD_USAGE;
}

/** The first stops the work and saves what must be saved. The second does not wait. */
function interrupt(signal: "SIGINT" | "SIGTERM" | "SIGHUP" | "SIGPIPE"): void {
  const exitCode = 128 + constants.signals[signal];
  if (interruption.signal.aborted && signal !== "SIGPIPE") process.exit(exitCode);
  interruption.abort(exitCode);
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, interrupt);
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => interrupt("SIGPIPE"));

const exitCode = await perform().catch(explain);
// A read of stdin may still be waiting, so the process would not end by itself.
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
process.exit(interruption.signal.aborted ? interruption.signal.reason : exitCode);
