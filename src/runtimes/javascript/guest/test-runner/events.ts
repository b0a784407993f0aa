import { nodeError } from "../core/errors.ts";
import { inspect } from "../inspect/inspect.ts";
import type { Position } from "../util/call-site.ts";

export type FailureType =
  | "testCodeFailure"
  | "subtestsFailed"
  | "hookFailed"
  | "cancelledByParent"
  | "testTimeoutFailure"
  | "testAborted"
  | "parentAlreadyFinished"
  | "callbackAndPromisePresent"
  | "uncaughtException"
  | "unhandledRejection";

export interface TestFailure extends Error {
  code: string;
  failureType: FailureType;
  cause: unknown;
  /** Set in place of the error's own fields, when it comes from a child process. */
  shown?: { plain: string; colored: string; fields: string[] };
}

export interface TestResult extends Partial<Position> {
  name: string;
  nesting: number;
  testNumber: number;
  skip?: string | boolean;
  todo?: string | boolean;
  details: { duration_ms: number; type?: "suite"; error?: TestFailure };
}

/** What reporters are told, in the shapes that Node documents. */
export type TestEvent =
  | { type: "test:start"; data: { name: string; nesting: number } }
  | { type: "test:pass" | "test:fail"; data: TestResult }
  | { type: "test:plan"; data: { nesting: number; count: number } }
  | { type: "test:diagnostic"; data: { nesting: number; message: string } }
  | { type: "test:stdout" | "test:stderr"; data: { message: string } };

export type ReporterName = "tap" | "spec" | "dot";

export interface Reporter {
  start?(): string;
  format(event: TestEvent): string;
  end?(): string;
}

export function testFailure(cause: unknown, failureType: FailureType): TestFailure {
  const message = (cause as Error | undefined)?.message ?? cause;
  const error = nodeError(Error, "ERR_TEST_FAILURE", typeof message === "string" ? message : inspect(message));
  return Object.assign(error, { failureType, cause });
}
