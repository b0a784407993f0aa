import { type Content, equalContent } from "../../fs/content.ts";
import type { Process } from "../../worker/process.ts";
import { compile, type Executable } from "./compile.ts";

const LARGE_BYTES = 2 ** 20;
const MOST_ENTRIES = 64;
const MOST_BYTES = 160 * 2 ** 20;

interface Entry {
  readonly content: Content;
  /** Contents that were found equal, to be known again without a comparison. */
  readonly twins: WeakSet<Content>;
  readonly compiling: Promise<Executable>;
  compiled?: Executable;
}

/** This worker's, with the last used at the end. Contents are compared in full, so none can pass for another. */
const entries: Entry[] = [];

/** Large modules are compiled one at a time, since that takes several times their size in memory. */
let queue: Promise<unknown> = Promise.resolve();

function drop(entry: Entry): void {
  if (entries.includes(entry)) entries.splice(entries.indexOf(entry), 1);
}

function begin(content: Content, pause: () => Promise<void>): Entry {
  const isLarge = content.size > LARGE_BYTES;
  const compiling = isLarge ? queue.then(() => compile(content, pause)) : compile(content, pause);
  const entry: Entry = { content, twins: new WeakSet(), compiling };
  const settled = entry.compiling.then(
    (executable) => {
      entry.compiled = executable;
    },
    () => drop(entry),
  );
  if (isLarge) queue = settled;
  return entry;
}

function use(entry: Entry): void {
  drop(entry);
  entries.push(entry);
  let bytes = entries.reduce((sum, { content }) => sum + content.size, 0);
  while (entries.length > MOST_ENTRIES || bytes > MOST_BYTES) bytes -= entries.shift()?.content.size ?? 0;
}

/** Meters and compiles a file once for each worker, off the clock. */
export async function loadExecutable(process: Process, content: Content): Promise<Executable> {
  const { job, system } = process;
  job.budget.pauseTimer();
  const entry =
    entries.find(({ twins }) => twins.has(content)) ??
    entries.find((other) => equalContent(other.content, content)) ??
    begin(content, () => system.host.nextTask());
  job.budget.startTimer();
  entry.twins.add(content);
  use(entry);
  return entry.compiled ?? process.load(entry.compiling);
}
