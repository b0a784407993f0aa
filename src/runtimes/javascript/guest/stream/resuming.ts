import { nextTick } from "../core/event-loop.ts";

/**
 * Runs a loop that calls the program's listeners. If one throws and the process survives that, the loop's other work
 * must not be lost, so `resume` is called once the error has been dealt with.
 */
export function resuming(loop: () => void, resume = loop): void {
  try {
    loop();
  } catch (error) {
    nextTick(() => resuming(resume));
    throw error;
  }
}
