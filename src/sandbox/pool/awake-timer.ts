const TICK_MS = 250;
/** A hidden tab's timers fire about once a second, so a tick that took longer than this was frozen. */
const MAX_TICK_MS = 1500;

/**
 * Calls back after that long, leaving out time in which the page was frozen, as when a laptop sleeps. Whatever it waits
 * for was frozen too. Returns the function that cancels it.
 */
export function afterAwake(ms: number, callback: () => void): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const wait = (leftMs: number): void => {
    const since = performance.now();
    const onTick = (): void => {
      const elapsed = performance.now() - since;
      const left = leftMs - (elapsed > MAX_TICK_MS ? Math.min(TICK_MS, leftMs / 2) : elapsed);
      if (left >= 1) wait(left);
      else callback();
    };
    timer = setTimeout(onTick, Math.min(leftMs, TICK_MS));
  };
  if (Number.isFinite(ms)) wait(ms);
  return (): void => clearTimeout(timer);
}
