import { initialTree } from "../../fs/initial-tree.ts";
import { NO_AUDIENCE } from "../../protocol/exchange.ts";
import { DEFAULT_DISK_LIMITS } from "../../protocol/limits.ts";
import { type CommandSpec, ERRAND_ID, type KernelEvent } from "../../protocol/messages.ts";
import type { OpenFile } from "../files/open-file.ts";
import { Replica } from "../files/replica.ts";
import { Job } from "./job.ts";
import { KernelProcess, type System } from "./kernel-process.ts";
import type { Errand, ErrandSettings, Program } from "./process.ts";

/** Runs a runtime's own program as a job that the page never hears of, over empty files and with no network. */
export function startErrand(system: System, program: Program, settings: ErrandSettings): Errand {
  const spec: CommandSpec = {
    ...settings,
    kind: "command",
    argv: ["errand"],
    cwd: "/workspace",
    stdin: new Uint8Array(0),
    isBackground: false,
    allowed: [],
    secretNames: [],
    runtimes: [],
    audience: NO_AUDIENCE,
    functionNames: [],
  };
  const errand: Errand = {
    ending: undefined,
    hasOutput: false,
    stop(): void {
      job.budget.stop("abort");
      system.scheduler.notify();
    },
  };
  function hear(event: KernelEvent): void {
    if (event.type === "marker") job.markers--;
    if (event.type !== "progress") return;
    errand.hasOutput ||= event.output !== undefined;
    if (event.error) errand.ending = "interrupted";
    else if (event.exit)
      errand.ending = ["abort", "timeout"].includes(event.exit.stoppedBy ?? "") ? "interrupted" : "done";
  }
  const job = new Job(ERRAND_ID, spec, new Replica(initialTree(), DEFAULT_DISK_LIMITS), system, hear);
  const descriptors = new Map<number, OpenFile>(
    [job.input, job.output.open("stdout"), job.output.open("stderr")].entries(),
  );
  new KernelProcess(job, undefined, { argv: spec.argv, env: spec.env, cwd: spec.cwd, descriptors, program });
  system.scheduler.add(job);
  return errand;
}
