import { ActiveRun, publicRun } from "./active-run.ts";
import { checkOptions, invalid } from "./arguments.ts";
import type { Disk } from "./disk.ts";
import { checkFilled } from "./files-arguments.ts";
import { openSandbox } from "./lifecycle/open.ts";
import {
  checkDuration,
  checkLabels,
  defaultsOf,
  PLANNED_WORKSPACE_OPTIONS,
  rulesOf,
  WORKSPACE_OPTION_NAMES,
} from "./policy.ts";
import { RUN_OPTION_NAMES, runSpec } from "./run-spec.ts";
import { SandboxHandle } from "./sandbox.ts";
import { startRun } from "./start-run.ts";
import { diskMaker } from "./starting-point.ts";
import { localStore } from "./store.ts";
import { checkStore } from "./store-access.ts";
import type { Command, Run, RunOptions, Sandbox, SandboxOptions, Workspace } from "./types.ts";

const SANDBOX_OPTION_NAMES = [
  ...WORKSPACE_OPTION_NAMES,
  "key",
  "setup",
  "env",
  "limits",
  "idleTimeoutMs",
  "lifetimeMs",
] as const;

export async function createSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const {
    key,
    setup,
    store = localStore(),
  } = checkOptions("createSandbox", options, SANDBOX_OPTION_NAMES, PLANNED_WORKSPACE_OPTIONS);
  if (setup !== undefined && typeof setup !== "function") throw invalid("setup", "a function", setup);
  const defaults = defaultsOf(options);
  const rules = rulesOf(options);
  return openSandbox({
    key: key === undefined ? undefined : checkFilled("key", key),
    labels: checkLabels(options.labels),
    lifetimeMs: checkDuration("lifetimeMs", options.lifetimeMs),
    policy: {
      rules,
      limits: defaults.limits,
      network: defaults.allowed,
      secrets: defaults.secrets,
      idleTimeoutMs: checkDuration("idleTimeoutMs", options.idleTimeoutMs),
    },
    store: checkStore(store),
    setup,
    makeDisk: diskMaker(options, store, rules),
    handleFor: (core, created) => new SandboxHandle(core, defaults, created),
  });
}

/** One call: makes a sandbox, runs the command, cleans up. */
export function run(command: Command, options: RunOptions & Workspace = {}): Run {
  return publicRun(() => {
    const { store = localStore(), labels } = checkOptions(
      "run",
      options,
      [...RUN_OPTION_NAMES, ...WORKSPACE_OPTION_NAMES],
      PLANNED_WORKSPACE_OPTIONS,
    );
    const { network, secrets, runtimes } = options;
    const spec = runSpec(command, options, defaultsOf({ network, secrets, runtimes }));
    checkLabels(labels);
    const start = (disk: Disk): ActiveRun => {
      // A worker keeps a template's files, since the next run is likely to want them too.
      disk.isSingleUse = !disk.family.template;
      disk.family.members--;
      return startRun(new ActiveRun(spec, disk, options));
    };
    const disk = diskMaker(options, checkStore(store), rulesOf(options))();
    return disk instanceof Promise ? disk.then(start) : start(disk);
  });
}
