import type { Verdict } from "sandglass/eval";
import { h } from "../../src/integrations/widgets/dom.ts";

export const VERDICTS: Readonly<Record<Verdict, string>> = {
  passed: "Passed",
  wrong_answer: "Wrong answer",
  error: "Error",
  timeout: "Time limit",
  fuel: "Fuel limit",
  memory: "Memory limit",
  disk: "Disk limit",
  output: "Output limit",
  stack: "Stack limit",
  processes: "Process limit",
  unsupported: "Unsupported",
};

export const verdictLabel = (verdict: Verdict): HTMLElement =>
  h("span", { class: "verdict", "data-verdict": verdict }, VERDICTS[verdict]);
