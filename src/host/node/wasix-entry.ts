import { parentPort } from "node:worker_threads";
import { serveWasix } from "../../runtimes/wasix/sdk/serve.ts";
import { spawn } from "./plain-worker.ts";

serveWasix({
  parent: {
    post: (message): void => parentPort?.postMessage(message),
    listen: (listener): void => void parentPort?.on("message", listener as (message: unknown) => void),
  },
  spawn,
  urlOf: (source): string => `data:text/javascript;base64,${Buffer.from(source).toString("base64")}`,
});
