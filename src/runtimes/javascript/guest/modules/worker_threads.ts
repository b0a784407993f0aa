import { missing } from "../core/errors.ts";
import { defineLazyExports, loadLazy } from "../core/lazy.ts";
import { thread } from "../threads/identity.ts";
import { isObjectLike } from "../util/types.ts";
import { untransferable } from "../web/cloning.ts";

const { threadId, parentPort, workerData, environmentData } = thread;

const workerThreads = {
  isMainThread: threadId === 0,
  threadId,
  parentPort,
  workerData,
  resourceLimits: {},
  SHARE_ENV: Symbol.for("nodejs.worker_threads.SHARE_ENV"),
  markAsUntransferable: (value: unknown): void => void (isObjectLike(value) && untransferable.add(value)),
  receiveMessageOnPort: (port: unknown): unknown => loadLazy("web/messaging").receiveMessageOnPort(port),
  getEnvironmentData: (key: unknown): unknown => environmentData.get(key),
  setEnvironmentData(key: unknown, value: unknown): void {
    if (value === undefined) environmentData.delete(key);
    else environmentData.set(key, value);
  },
  moveMessagePortToContext: missing("worker_threads.moveMessagePortToContext"),
  postMessageToThread: missing("worker_threads.postMessageToThread"),
};

// Most programs that import this only ask `isMainThread`.
defineLazyExports(workerThreads, "web/messaging", ["MessagePort", "MessageChannel", "BroadcastChannel"]);
defineLazyExports(workerThreads, "threads/worker", ["Worker"]);

export default workerThreads;
