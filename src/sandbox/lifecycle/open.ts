import { SandboxError } from "../../errors.ts";
import { quote } from "../../fs/explain.ts";
import type { Identity } from "../../store/sandboxes.ts";
import { randomId } from "../api/random-id.ts";
import { repositoryOf } from "../api/store-access.ts";
import type { Sandbox, Store } from "../api/types.ts";
import { Disk } from "../files/disk.ts";
import { differenceBetween } from "../options/policy.ts";
import { Autosaver } from "./autosaver.ts";
import { Core, type CoreOptions } from "./core.ts";
import { register } from "./registry.ts";

/** The options of `createSandbox`, checked. */
export interface Plan extends Pick<Identity, "key" | "labels" | "lifetimeMs">, CoreOptions {
  readonly setup: ((box: Sandbox) => Promise<unknown>) | undefined;
  makeDisk(): Disk | Promise<Disk>;
  handleFor(core: Core, created: boolean): Sandbox;
}

/** For each store, the keys that this page has open or is opening. */
const openKeys = new WeakMap<Store, Map<string, Promise<Core | undefined>>>();

async function make(plan: Plan, onEnd?: () => void): Promise<[Core, Sandbox]> {
  const { key, labels, lifetimeMs } = plan;
  const disk = await plan.makeDisk();
  const core = register(
    new Core({ id: randomId(), key, labels, lifetimeMs, createdAt: Date.now() }, disk, plan),
    onEnd,
  );
  const box = plan.handleFor(core, true);
  core.origin = disk.tree;
  try {
    await plan.setup?.(box);
    // Calls that it did not await are part of it too.
    await core.order.enter("instant", () => {});
  } catch (error) {
    await core.end("destroy");
    throw error;
  }
  core.origin = disk.tree;
  return [core, box];
}

async function makeOrLoad(plan: Plan, key: string, onEnd: () => void): Promise<[Core, Sandbox]> {
  const repository = await repositoryOf(plan.store);
  const claim = await repository.sandboxes.claim(key);
  let core: Core | undefined;
  try {
    let box: Sandbox;
    if (claim.record) {
      const { id, labels, createdAt, lifetimeMs } = claim.record;
      const disk = new Disk(await claim.load("root", plan.policy.rules), plan.policy.rules);
      core = register(new Core({ id, key, labels, createdAt, lifetimeMs }, disk, plan), onEnd);
      box = plan.handleFor(core, false);
    } else [core, box] = await make(plan, onEnd);
    if (core.ending)
      throw new SandboxError("closed", "The sandbox ended during its setup.", {
        hint: "Leave it open there, and check lifetimeMs.",
      });
    const autosaver = new Autosaver(repository, claim, core);
    await autosaver.flush();
    core.autosaver = autosaver;
    return [core, box];
  } catch (error) {
    await core?.end("destroy");
    await claim.release();
    throw error;
  }
}

/** For a handle that was closed before it was destroyed. Whatever has since taken its key is left alone. */
export async function destroyStored(store: Store, key: string, id: string): Promise<void> {
  const reopened = await openKeys.get(store)?.get(key);
  if (reopened?.identity.id === id) await reopened.end("destroy");
  if (reopened && !reopened.ending) return;
  const claim = await (await repositoryOf(store)).sandboxes.claim(key);
  try {
    if (claim.record?.id === id) await claim.erase();
  } finally {
    await claim.release();
  }
}

export async function openSandbox(plan: Plan): Promise<Sandbox> {
  const { key, store } = plan;
  if (key === undefined) return (await make(plan))[1];
  const keys = openKeys.get(store) ?? new Map<string, Promise<Core | undefined>>();
  openKeys.set(store, keys);
  for (let opening = keys.get(key); opening; opening = keys.get(key)) {
    const core = await opening;
    if (core?.ending) await core.ending.catch(() => {});
    else if (core) {
      const difference = differenceBetween(core.policy, plan.policy);
      if (!difference) return plan.handleFor(core, false);
      throw new SandboxError("locked", `The sandbox ${quote(key)} is open in this page with another ${difference}.`, {
        hint: "Pass the same options, or close its other handles first.",
      });
    }
  }
  let isOpen = false;
  const made = makeOrLoad(plan, key, () => isOpen && keys.delete(key));
  // If this one fails, the next in line tries with its own options.
  const opening = made.then(
    ([core]) => {
      isOpen = true;
      return core;
    },
    () => void keys.delete(key),
  );
  keys.set(key, opening);
  await opening;
  return (await made)[1];
}
