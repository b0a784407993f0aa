import { ErrnoError } from "../../fs/errno.ts";
import { resolvePath } from "../../fs/paths.ts";
import type { RunSpec } from "../../protocol/messages.ts";
import type { OpenFile } from "../files/open-file.ts";
import type { Task } from "../scheduling/task.ts";
import { explainCwd } from "./cwd-error.ts";
import type { Job } from "./job.ts";
import { KernelProcess } from "./kernel-process.ts";
import type { Environment, Process } from "./process.ts";

const CANNOT_RUN = 126;
const NOT_FOUND = 127;

/** Goes on as the command, or says what a shell would if there is no such program. */
function* execOrExplain(process: Process, argv: readonly string[], env: Environment): Task<number> {
  let running: Task<number>;
  try {
    running = process.exec(argv, env);
  } catch (error) {
    if (!(error instanceof ErrnoError)) throw error;
    const isMissing = error.code === "ENOENT";
    const missing = argv[0]?.includes("/") ? error.message : (error.detail ?? "command not found");
    yield* process.print("stderr", `${argv[0]}: ${isMissing ? missing : `cannot run: ${error.message}`}\n`);
    return isMissing ? NOT_FOUND : CANNOT_RUN;
  }
  return yield* running;
}

export function startFirstProcess(job: Job, spec: RunSpec): KernelProcess {
  const { env, cwd } = spec;
  const argv = spec.kind === "relay" ? ["relay"] : spec.argv;
  const snippet = "snippet" in spec ? spec.snippet : undefined;
  const { tty, input, output } = job;
  const stdio = tty ? [tty, tty, tty] : [input, output.open("stdout"), output.open("stderr")];
  const privateFile = snippet && {
    path: resolvePath(cwd, snippet.name),
    bytes: new TextEncoder().encode(snippet.code),
  };
  try {
    const descriptors = new Map<number, OpenFile>(stdio.entries());
    const program = (process: Process): Task<number> =>
      spec.kind === "relay" ? job.system.programs.relay(process, spec.port) : execOrExplain(process, argv, env);
    const process = new KernelProcess(job, undefined, { argv, env, cwd, descriptors, program }, privateFile);
    if (tty) tty.foreground = process.group;
    return process;
  } catch (error) {
    throw explainCwd(error, cwd);
  }
}
