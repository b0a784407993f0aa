import { workerData } from "node:worker_threads";
import type { Greeting } from "../../worker/protocol.ts";
import { serveSideWorker } from "../serve-side-worker.ts";
import { evaluateScript } from "./evaluate-script.ts";

serveSideWorker((workerData as Greeting).calls, evaluateScript);
