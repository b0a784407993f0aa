import type { Greeting } from "../../protocol/messages.ts";

export interface WorkerOrder {
  readonly script: Uint8Array<ArrayBuffer>;
  readonly greeting: Greeting;
  /** Carries the worker's fault (null if it was blocked) one way, and the order to terminate the other. */
  readonly control: MessagePort;
}

/** Runs in the frame, or on the page when there is none. */
export function startWorker({ script, greeting, control }: WorkerOrder): void {
  // A classic worker: in a frame with no origin, Chromium cannot start a module worker from a blob.
  const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  try {
    const worker = new Worker(url, { name: "sandglass" });
    // A worker that a policy blocks gives a bare event, with no message.
    worker.onerror = (event: ErrorEvent): void => control.postMessage(event.message || null);
    worker.postMessage(greeting, [greeting.calls, greeting.events]);
    control.onmessage = (): void => {
      worker.terminate();
      URL.revokeObjectURL(url);
      control.close();
    };
  } catch {
    control.postMessage(null);
  }
}
