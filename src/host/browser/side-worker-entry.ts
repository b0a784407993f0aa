import type { Greeting } from "../../protocol/messages.ts";
import { serveSideWorker } from "../serve-side-worker.ts";
import { evaluateScript } from "./evaluate-script.ts";

self.onmessage = ({ data }: MessageEvent<Greeting>): void => {
  self.onmessage = null;
  serveSideWorker(data.calls, evaluateScript);
};
