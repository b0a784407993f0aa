import type { Content } from "../../fs/content.ts";
import type { Loader, Process, RuntimeScript, Task } from "../../worker/syscalls.ts";
import { viewOf } from "../wasi/view.ts";
import type { runWasi } from "../wasi/wasi.ts";
import { build } from "./build.ts";
import { COMMANDS } from "./commands.ts";
import { Session } from "./session.ts";
import { loadToolchain } from "./toolchain.ts";

/** `--run [FLAGS] SOURCE [ARGUMENTS]` runs the program in place of writing it. A snippet is compiled this way. */
const RUN = "--run";
const SOURCE = /^[^-].*\.(c|cc|cpp|cxx|c\+\+)$/is;
/** The standard library is many times slower without inlining, and warnings would pass for the program's own stderr. */
const RUN_FLAGS = ["-O1", "-w"];

function* run(process: Process, id: string, command: string | Content): Task<number> {
  const toolchain = yield* process.load(loadToolchain(process.loader, id));
  const tool = COMMANDS[command as string] as string;
  const args = process.argv.slice(1);
  if (!tool.startsWith("clang")) return yield* new Session(process, toolchain).run([tool, ...args]);
  if (args[0] !== RUN) return (yield* build(process, toolchain, [tool, ...args], false)).exitCode;
  const end = args.findIndex((arg) => SOURCE.test(arg)) + 1 || args.length;
  const { exitCode, program } = yield* build(process, toolchain, [tool, ...RUN_FLAGS, ...args.slice(1, end)], true);
  const name = (args[end - 1] as string).replace(/\.[^.]*$/, "");
  if (!program) return exitCode;
  const runModule = yield* process.script<typeof runWasi>("wasi");
  return yield* runModule(viewOf(process, { argv: [name, ...args.slice(end)] }), program, false);
}

function* warm(loader: Loader, id: string): Task<void> {
  yield* loadToolchain(loader, id);
}

export default { run, warm } satisfies RuntimeScript;
