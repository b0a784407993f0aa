import { DEFAULT_LIMITS } from "../limits/limits.ts";
import { ActiveRun, publicRun } from "./active-run.ts";
import { checkOptions } from "./arguments.ts";
import type { Disk } from "./disk.ts";
import { envWith, LIMIT_NAMES, limitsWith, RUN_OPTION_NAMES, type RunDefaults, runSpec } from "./run-spec.ts";
import { LocalSandbox, startRun } from "./sandbox.ts";
import type { Command, Run, RunOptions, Sandbox, SandboxOptions, Workspace } from "./types.ts";
import { createDisk, PLANNED_WORKSPACE_OPTIONS, WORKSPACE_OPTION_NAMES } from "./workspace.ts";

const DEFAULTS: RunDefaults = {
  env: { HOME: "/home/user", LANG: "C.UTF-8", PATH: "/usr/local/bin:/usr/bin:/bin", USER: "user" },
  limits: DEFAULT_LIMITS,
};

export async function createSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const planned = [...PLANNED_WORKSPACE_OPTIONS, "key", "setup", "idleTimeoutMs", "lifetimeMs"];
  const { env, limits = {} } = checkOptions(
    "createSandbox",
    options,
    [...WORKSPACE_OPTION_NAMES, "env", "limits"],
    planned,
  );
  const defaults = {
    env: envWith(DEFAULTS.env, env),
    limits: limitsWith(DEFAULTS.limits, checkOptions("limits", limits, LIMIT_NAMES)),
    hasOwnTimeLimit: limits.timeoutMs !== undefined,
  };
  return new LocalSandbox(await createDisk(options), defaults);
}

/** One call: makes a sandbox, runs the command, cleans up. */
export function run(command: Command, options: RunOptions & Workspace = {}): Run {
  return publicRun(() => {
    checkOptions("run", options, [...RUN_OPTION_NAMES, ...WORKSPACE_OPTION_NAMES], PLANNED_WORKSPACE_OPTIONS);
    const spec = runSpec(command, options, DEFAULTS);
    const start = (disk: Disk): ActiveRun => {
      disk.isSingleUse = true;
      return startRun(new ActiveRun(spec, disk, options));
    };
    const disk = createDisk(options);
    return disk instanceof Promise ? disk.then(start) : start(disk);
  });
}
