import { notProvided } from "../../core/errors.ts";
import { loadBuiltin, loadLazy } from "../../core/lazy.ts";
import type { ReporterName, TestEvent } from "../../test-runner/events.ts";

async function* report(name: ReporterName, events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  const reporter = loadLazy(`test-runner/reporters/${name}`).createReporter();
  if (reporter.start) yield reporter.start();
  for await (const event of events) yield reporter.format(event);
  if (reporter.end) yield reporter.end();
}

/** Unlike the others this is a stream, made with or without `new`. */
function spec(): NodeJS.ReadWriteStream {
  const transform = (events: AsyncIterable<TestEvent>): AsyncGenerator<string> => report("spec", events);
  return loadBuiltin<typeof import("node:stream")>("stream").Duplex.from(transform);
}

export default {
  dot: (events: AsyncIterable<TestEvent>): AsyncGenerator<string> => report("dot", events),
  junit(): never {
    throw notProvided('The test reporter "junit"');
  },
  spec,
  tap: (events: AsyncIterable<TestEvent>): AsyncGenerator<string> => report("tap", events),
  lcov(): never {
    throw notProvided('The test reporter "lcov"');
  },
};
