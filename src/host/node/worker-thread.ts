import { Worker, type WorkerOptions } from "node:worker_threads";

/** A thread that runs this source text. */
export function startThread(code: string, options: WorkerOptions = {}): Worker {
  // Inherited flags such as --input-type or a loader would break the worker.
  const settings: WorkerOptions = { ...options, eval: true, execArgv: [], env: {} };
  // Turbopack would take `new Worker(code)` for an import of every file of the package, peers' files included.
  return Reflect.construct(Worker, [code, settings]);
}
