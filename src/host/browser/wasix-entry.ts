import { serveWasix } from "../../runtimes/wasix/sdk/serve.ts";
import { spawn, urlOf } from "./plain-worker.ts";

serveWasix({
  parent: {
    post: self.postMessage.bind(self),
    listen: (listener): void => self.addEventListener("message", ({ data }) => listener(data as never)),
  },
  spawn,
  urlOf,
});
