/** What the event loop does at its edges. `process` fills these in, since it is built on the loop. */
export interface LoopHooks {
  uncaught(error: unknown, origin: "uncaughtException" | "unhandledRejection"): void;
  unhandledRejection(reason: unknown, promise: Promise<unknown>): void;
  handledLate(promise: Promise<unknown>): void;
  /** The loop has nothing left to do, but listeners may give it more. */
  drained(): void;
  finished(): never;
}

export const loopHooks = {} as LoopHooks;
