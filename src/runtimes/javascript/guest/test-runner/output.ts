import { notProvided } from "../core/errors.ts";
import { loadBuiltin, loadLazy } from "../core/lazy.ts";
import { isChild, toParent } from "./child-events.ts";
import type { Reporter, TestEvent } from "./events.ts";
import { optionValues } from "./settings.ts";

interface Channel {
  reporter: Reporter;
  write(text: string): unknown;
  pending: string;
}

function writerFor(destination: string): Channel["write"] {
  if (destination === "stdout" || destination === "stderr") {
    const stream = process[destination];
    return stream.write.bind(stream);
  }
  const fs = loadBuiltin<typeof import("node:fs")>("fs");
  const descriptor = fs.openSync(destination, "w");
  return (text: string): number => fs.writeSync(descriptor, text);
}

function openChannel(name: string, destination = "stdout"): Channel {
  if (name !== "tap" && name !== "spec" && name !== "dot") throw notProvided(`The test reporter "${name}"`);
  const reporter = loadLazy(`test-runner/reporters/${name}`).createReporter();
  return { reporter, write: writerFor(destination), pending: reporter.start?.() ?? "" };
}

function openChannels(): Channel[] {
  const names = optionValues("--test-reporter");
  const destinations = optionValues("--test-reporter-destination");
  if (names.length === 0) names.push(process.stdout.isTTY ? "spec" : "tap");
  return names.map((name: string, index: number): Channel => openChannel(name, destinations[index]));
}

/** Sends events to the chosen reporters. As on Node, their text trails what the tests themselves print. */
export class Output {
  readonly isForParent = isChild() && !process.execArgv.includes("--test");
  readonly #channels: Channel[];
  #isFlushDue = false;

  constructor() {
    this.#channels = this.isForParent ? [{ ...toParent, pending: "" }] : openChannels();
    this.#flushSoon();
  }

  emit(event: TestEvent): void {
    for (const channel of this.#channels) channel.pending += channel.reporter.format(event);
    this.#flushSoon();
  }

  end(): void {
    for (const channel of this.#channels) channel.pending += channel.reporter.end?.() ?? "";
    this.#flush();
  }

  #flushSoon(): void {
    if (this.#isFlushDue) return;
    this.#isFlushDue = true;
    queueMicrotask((): void => process.nextTick((): void => this.#flush()));
  }

  #flush(): void {
    this.#isFlushDue = false;
    for (const channel of this.#channels) {
      if (channel.pending) channel.write(channel.pending);
      channel.pending = "";
    }
  }
}
