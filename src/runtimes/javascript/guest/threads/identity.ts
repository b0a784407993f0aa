import type { MessagePort } from "../web/messaging.ts";

export interface Thread {
  threadId: number;
  parentPort: MessagePort | null;
  workerData: unknown;
  environmentData: Map<unknown, unknown>;
}

/** A worker fills this in before its script starts. */
export const thread: Thread = { threadId: 0, parentPort: null, workerData: null, environmentData: new Map() };
