export { evaluate } from "./evaluate.ts";
export { toJUnit } from "./junit.ts";
export { readCases } from "./read-cases.ts";
export { summarize } from "./summary.ts";
export type {
  CaseFile,
  CaseLimits,
  CaseResult,
  EvalCase,
  EvalOptions,
  Expectation,
  Progress,
  Report,
  Summary,
  Verdict,
} from "./types.ts";
