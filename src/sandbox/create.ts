import { ActiveRun, publicRun } from "./active-run.ts";
import { checkOptions, invalid } from "./arguments.ts";
import { AuditLog } from "./audit/log.ts";
import type { Disk } from "./disk.ts";
import { checkFilled } from "./files-arguments.ts";
import { openSandbox } from "./lifecycle/open.ts";
import { checkDuration, checkLabels, checkListener, defaultsOf, rulesOf, WORKSPACE_OPTION_NAMES } from "./policy.ts";
import { randomId } from "./random-id.ts";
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
  const { key, setup, store = localStore() } = checkOptions("createSandbox", options, SANDBOX_OPTION_NAMES);
  if (setup !== undefined && typeof setup !== "function") throw invalid("setup", "a function", setup);
  const defaults = defaultsOf(options);
  const rules = rulesOf(options);
  const onAudit = checkListener(options);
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
    handleFor: (core, created) => new SandboxHandle(core, defaults, created, onAudit),
  });
}

/** One call: makes a sandbox, runs the command, cleans up. */
export function run(command: Command, options: RunOptions & Workspace = {}): Run {
  return publicRun(() => {
    const { store = localStore(), labels } = checkOptions("run", options, [
      ...RUN_OPTION_NAMES,
      ...WORKSPACE_OPTION_NAMES,
    ]);
    const { network, secrets, runtimes } = options;
    const spec = runSpec(command, options, defaultsOf({ network, secrets, runtimes }));
    const [checkedLabels, onAudit] = [checkLabels(labels), checkListener(options)];
    const start = (disk: Disk): ActiveRun => {
      // A worker keeps a template's files, since the next run is likely to want them too.
      disk.isSingleUse = !disk.family.template;
      disk.family.members--;
      const audit = onAudit && new AuditLog({ id: randomId(), labels: checkedLabels }, secrets);
      disk.audit = audit;
      if (onAudit) audit?.listen(onAudit);
      audit?.record("lifecycle", { action: "create" });
      const beforeResult = (): undefined => void audit?.record("lifecycle", { action: "destroy" });
      return startRun(new ActiveRun(spec, disk, { stdin: options.stdin, signal: options.signal, beforeResult }));
    };
    const disk = diskMaker(options, checkStore(store), rulesOf(options))();
    return disk instanceof Promise ? disk.then(start) : start(disk);
  });
}
