import { type Content, equalContent } from "../../fs/content.ts";
import { Loading } from "../../worker/loading/loading.ts";
import type { Process, System } from "../../worker/process/process.ts";
import type { Task } from "../../worker/scheduling/task.ts";
import { compile, type Executable } from "./compile.ts";

const LARGE_BYTES = 2 ** 20;
const MOST_ENTRIES = 64;
const MOST_BYTES = 160 * 2 ** 20;

interface Entry {
  readonly content: Content;
  /** Contents that were found equal, to be known again without a comparison. */
  readonly twins: WeakSet<Content>;
  readonly executable: Loading<Executable>;
}

/** This worker's, with the last used at the end. Contents are compared in full, so none can pass for another. */
const entries: Entry[] = [];

/** Large modules are compiled one at a time, since that takes several times their size in memory. */
let lastLarge: Entry | undefined;

function drop(entry: Entry): void {
  if (entries.includes(entry)) entries.splice(entries.indexOf(entry), 1);
}

function* compileAfter(before: Entry | undefined, system: System, content: Content): Task<Executable> {
  try {
    if (before && entries.includes(before)) yield* before.executable.result();
  } catch {
    // Whoever wants that module is told why it failed.
  }
  return yield* compile(system, content);
}

function begin(system: System, content: Content): Entry {
  const isLarge = content.size > LARGE_BYTES;
  let before = isLarge ? lastLarge : undefined;
  const executable = new Loading(() => {
    const task = compileAfter(before, system, content);
    before = undefined;
    return task;
  });
  const entry = { content, twins: new WeakSet<Content>(), executable };
  if (isLarge) lastLarge = entry;
  return entry;
}

function use(entry: Entry): void {
  drop(entry);
  entries.push(entry);
  let bytes = entries.reduce((sum, { content }) => sum + content.size, 0);
  while (entries.length > MOST_ENTRIES || bytes > MOST_BYTES) bytes -= entries.shift()?.content.size ?? 0;
}

/**
 * Meters and compiles a file once for each worker. For the first few programs that the run was given, that is off the
 * clock, as loading a runtime is. For any others it is the guest's own doing.
 */
export function* loadExecutable(process: Process, content: Content, isGiven: boolean): Task<Executable> {
  const { job, system } = process;
  const isFree = isGiven && job.freeCompiles > 0;
  if (isFree) job.budget.pauseTimer();
  const entry =
    entries.find(({ twins }) => twins.has(content)) ??
    entries.find((other) => equalContent(other.content, content)) ??
    begin(system, content);
  job.budget.startTimer();
  entry.twins.add(content);
  use(entry);
  const { executable } = entry;
  try {
    if (executable.isDone) return yield* executable.result();
    if (!isFree) return yield* process.loadBilled(executable.result());
    job.freeCompiles--;
    return yield* process.load(executable.result());
  } catch (error) {
    if (error instanceof Error) drop(entry);
    throw error;
  }
}
