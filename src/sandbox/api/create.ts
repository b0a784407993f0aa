import { host } from "#host";
import { WORKSPACE_OPTION_NAMES } from "../../option-names.ts";
import { AuditLog } from "../audit/log.ts";
import { checkFilled } from "../files/arguments.ts";
import type { Disk } from "../files/disk.ts";
import { openSandbox, type Plan } from "../lifecycle/open.ts";
import { checkOptions, invalid } from "../options/arguments.ts";
import { checkDuration, checkLabels, checkListener, defaultsOf, rulesOf } from "../options/policy.ts";
import { commandSpec, RUN_OPTION_NAMES, wiringOf } from "../options/run-spec.ts";
import { diskMaker } from "../options/starting-point.ts";
import { pool } from "../pool/pool.ts";
import { CommandJob } from "../run/command-job.ts";
import { publicRun } from "../run/public-run.ts";
import { loadMasker } from "../secrets/load.ts";
import type { Masker } from "../secrets/masker.ts";
import { randomId } from "./random-id.ts";
import { SandboxHandle } from "./sandbox.ts";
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
  host.demandSupport();
  const { key, setup, store = localStore() } = checkOptions("createSandbox", options, SANDBOX_OPTION_NAMES);
  if (setup !== undefined && typeof setup !== "function") throw invalid("setup", "a function", setup);
  const defaults = defaultsOf(options);
  const rules = rulesOf(options);
  const onAudit = checkListener(options);
  const plan: Omit<Plan, "masker"> = {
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
  };
  return openSandbox({ ...plan, masker: await loadMasker(defaults.secrets) });
}

/** One call: makes a sandbox, runs the command, cleans up. */
export function run(command: Command, options: RunOptions & Workspace = {}): Run {
  return publicRun(() => {
    host.demandSupport();
    const { store = localStore(), labels } = checkOptions("run", options, [
      ...RUN_OPTION_NAMES,
      ...WORKSPACE_OPTION_NAMES,
    ]);
    const { network, secrets, runtimes, functions } = options;
    const spec = commandSpec(command, options, defaultsOf({ network, secrets, runtimes, functions }));
    const wiring = wiringOf(options);
    const identity = { id: randomId(), labels: checkLabels(labels) };
    const onAudit = checkListener(options);
    const start = ([disk, masker]: [Disk, Masker?]): CommandJob => {
      // A worker keeps a template's files, since the next run is likely to want them too.
      disk.isSingleUse = !disk.family.template;
      disk.family.members--;
      const audit = onAudit && new AuditLog(identity, masker);
      if (onAudit) audit?.listen(onAudit);
      audit?.record("lifecycle", { action: "create" });
      const save = (): undefined => void audit?.record("lifecycle", { action: "destroy" });
      const job = new CommandJob(spec, { disk, masker, audit, save }, wiring);
      pool.submit(job);
      return job;
    };
    const disk = diskMaker(options, checkStore(store), rulesOf(options))();
    const masker = loadMasker(secrets);
    return disk instanceof Promise || masker ? Promise.all([disk, masker]).then(start) : start([disk]);
  });
}
