import { workerData } from "node:worker_threads";
import type { Greeting } from "../../protocol/messages.ts";
import { serveSideWorker } from "../serve-side-worker.ts";
import { evaluateScript } from "./evaluate-script.ts";

serveSideWorker((workerData as Greeting).calls, evaluateScript);
