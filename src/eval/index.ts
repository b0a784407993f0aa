export { evaluate } from "./evaluate.ts";
export { toJUnit } from "./junit.ts";
export { readCases } from "./read-cases.ts";
export { summarize } from "./summary.ts";
export type {
  CaseFile,
  CaseLimits,
  CaseResult,
  Comparison,
  ContestTest,
  EvalCase,
  EvalOptions,
  Expectation,
  Progress,
  Reference,
  Report,
  Score,
  Source,
  Summary,
  Verdict,
} from "./types.ts";
