import { rm } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";

// On Windows, and on its shares from anywhere, a file that a virus scanner or an indexer has open cannot be replaced
// or removed for a moment. The error is the same as for a file that we have no right to.

const BUSY_CODES: readonly unknown[] = ["EPERM", "EACCES", "EBUSY"];
/** With the delay doubled each time, the tries take two and a half seconds in all. */
const FIRST_DELAY_MS = 10;
const LAST_DELAY_MS = 1280;

export async function whenFree<Result>(use: () => Promise<Result>): Promise<Result> {
  for (let delayMs = FIRST_DELAY_MS; ; delayMs *= 2) {
    try {
      return await use();
    } catch (error) {
      if (delayMs > LAST_DELAY_MS || !BUSY_CODES.includes((error as NodeJS.ErrnoException).code)) throw error;
      await sleep(delayMs);
    }
  }
}

export const removeFile = (path: string): Promise<void> => whenFree(() => rm(path, { force: true }));
