// `node --test` runs each file in a process of its own. That writes its events among its ordinary output, each as a
// marked line of JSON, which keeps the two in order.

import { system } from "../core/system.ts";
import type { Reporter, TestEvent, TestFailure } from "./events.ts";
import { failureFields, failureText } from "./failure-text.ts";

/** Node's name and value, since programs look for them. */
export const CHILD_ENVIRONMENT = { NODE_TEST_CONTEXT: "child-v8" };
export const isChild = (): boolean => process.env.NODE_TEST_CONTEXT === CHILD_ENVIRONMENT.NODE_TEST_CONTEXT;

const MARK = "\x1e\x0ftest-event:";

/** An error cannot cross as JSON, so all that a reporter shows of it is made here. */
function portable(error: TestFailure): Partial<TestFailure> {
  const shown = { plain: failureText(error, false), colored: failureText(error, true), fields: failureFields(error) };
  return { failureType: error.failureType, shown };
}

function encode({ type, data }: TestEvent): string {
  const error = "details" in data ? data.details.error : undefined;
  const sent = "details" in data && error ? { ...data, details: { ...data.details, error: portable(error) } } : data;
  return `${MARK}${JSON.stringify({ type, data: sent })}\n`;
}

/** The child's one reporter. It writes past `process.stdout`, which a test may have mocked. */
export const toParent: { reporter: Reporter; write(text: string): void } = {
  reporter: { format: encode },
  write: (text: string): void => system.write(1, text),
};

/** The events in one whole line of a child's standard output. */
export function eventsIn(line: string): TestEvent[] {
  const [message = "", event] = line.split(MARK);
  const printed: TestEvent[] = message ? [{ type: "test:stdout", data: { message } }] : [];
  return event === undefined ? printed : [...printed, JSON.parse(event)];
}
