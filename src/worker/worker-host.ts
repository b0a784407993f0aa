/** What the kernel needs of the thread that it runs on. */
export interface WorkerHost {
  readonly hasJspi: boolean;
  /** Whether the thread's own stack outlasts any guest's. */
  readonly hasDeepStack: boolean;
  /** Resolves once messages and timers that are due have had their turn. */
  nextTask(): Promise<void>;
  /** For a blocked thread: delivers the page's calls now, first sleeping up to `waitMs` if there are none. */
  receive(waitMs: number): void;
  /** Runs one of our own script assets. Never guest text. */
  evaluateScript(source: Uint8Array<ArrayBuffer>): void;
}
