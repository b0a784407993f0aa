import { SandboxError } from "../../errors.ts";
import type { DisplayEvent } from "../../protocol/exchange.ts";
import { invalid } from "../options/arguments.ts";
import { iteratorOf } from "../run/live-input.ts";
import type { ExchangeContext } from "./exchange.ts";

const MAX_KEY_LENGTH = 40;

/** A copy with only its own fields, so that one of the browser's key events will do as it is. */
function checkEvent(event: unknown): DisplayEvent {
  const { type, key, x, y, button = 0 } = Object(event);
  if (/^key(down|up)$/.test(type) && typeof key === "string") return { type, key: key.slice(0, MAX_KEY_LENGTH) };
  if (/^pointer(down|move|up)$/.test(type) && [x, y, button].every(Number.isFinite)) return { type, x, y, button };
  throw invalid("Each of events", "a key event with a key, or a pointer event with an x and a y", event);
}

/** Passes the caller's events on as they come, from when the guest first listens until the run ends. */
export async function forwardEvents({ events, tell, fail }: ExchangeContext, ended: AbortSignal): Promise<void> {
  try {
    const iterator = events && iteratorOf(events);
    // Not awaited: a generator that is waiting for a key would answer only after that key.
    const close = (): void => void (async () => iterator?.return?.())().catch(() => {});
    ended.addEventListener("abort", close);
    for (let step = await iterator?.next(); !ended.aborted; step = await iterator?.next()) {
      if (!step || step.done) return tell({ kind: "event", event: null });
      tell({ kind: "event", event: checkEvent(step.value) });
    }
  } catch (cause) {
    if (ended.aborted) return;
    const hint = "See this error's cause.";
    fail(
      cause instanceof SandboxError
        ? cause
        : new SandboxError("invalid_argument", `events failed: ${cause}`, { hint, cause }),
    );
  }
}
