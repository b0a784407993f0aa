import { SandboxError } from "../../errors.ts";
import { type Content, copyContent } from "../../fs/content.ts";
import { ErrnoError } from "../../fs/errno.ts";
import { isWithin } from "../../fs/paths.ts";
import { capMemory, OverLimit } from "../../limits/cap-memory.ts";
import type { Process, RuntimeScript, Task } from "../../worker/syscalls.ts";
import { CannotStart, reportEnding } from "../wasi/ending.ts";
import { MOUNTS } from "./protocol.ts";
import { Remote } from "./remote.ts";

function refuseWhatCannotHold({ limits, clock, files }: Process): void {
  const refuse = (what: string, hint: string): never => {
    throw new SandboxError("unsupported", `wasix() cannot ${what}.`, { hint });
  };
  if (Number.isFinite(limits.fuel)) refuse("count fuel", "Leave fuel out for this run, and set timeoutMs.");
  if (clock.skipTo) refuse("run a program deterministically", "Leave deterministic out for this run.");
  if (!MOUNTS.some((mount) => isWithin(mount, files.cwd)))
    throw new CannotStart(`a WASIX program must start in ${MOUNTS.join(", ")} or below`);
}

function* run(process: Process, id: string, module: string | Content): Task<number> {
  const { files, argv, env } = process;
  const { memoryBytes, maxProcesses } = process.limits;
  try {
    refuseWhatCannotHold(process);
    const { bytes, startBytes } = capMemory(copyContent(module as Content), memoryBytes);
    process.memory.claim(startBytes);
    const maxThreads = maxProcesses - process.slotsUsed + 1;
    return yield* new Remote(process, id).run({ module: bytes, argv, env, cwd: files.cwd, memoryBytes, maxThreads });
  } catch (error) {
    if (error instanceof OverLimit) throw process.stop("memory");
    // Its output goes nowhere, and the program cannot be told.
    if (error instanceof ErrnoError) return 1;
    return yield* reportEnding(process, error);
  }
}

export default { run } satisfies RuntimeScript;
