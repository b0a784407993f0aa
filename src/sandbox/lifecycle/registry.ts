import type { Store } from "../api/types.ts";
import type { Core } from "./core.ts";

/** The sandboxes that are open in this page. One that its user has dropped without closing is not kept alive. */
const open = new Set<WeakRef<Core>>();
const dropped = /* @__PURE__ */ new FinalizationRegistry<WeakRef<Core>>((reference) => open.delete(reference));

export function register(core: Core, onEnd?: () => void): Core {
  const reference = new WeakRef(core);
  open.add(reference);
  dropped.register(core, reference);
  core.cleanUps.push(() => {
    open.delete(reference);
    onEnd?.();
  });
  return core;
}

export function openIn(store: Store): Core[] {
  return [...open].flatMap((reference) => reference.deref() ?? []).filter((core) => core.store === store);
}
