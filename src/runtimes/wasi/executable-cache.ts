import { type Content, equalContent } from "../../fs/content.ts";
import { type Loader, Loading, type Process, type Task } from "../../worker/syscalls.ts";
import { compile, type Executable } from "./compile.ts";

const LARGE_BYTES = 2 ** 20;
/** More than an ordinary command line has programs. Past it, a guest could spend hours compiling what an earlier run left. */
const MAX_FREE_COMPILES = 4;
const MAX_ENTRIES = 64;
const MAX_BYTES = 160 * 2 ** 20;

const freeCompilesLeft = new WeakMap<object, number>();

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

function* compileAfter(before: Entry | undefined, loader: Loader, content: Content): Task<Executable> {
  try {
    if (before && entries.includes(before)) yield* before.executable.result();
  } catch {
    // Whoever wants that module is told why it failed.
  }
  return yield* compile(loader, content);
}

function begin(loader: Loader, content: Content): Entry {
  const isLarge = content.size > LARGE_BYTES;
  let before = isLarge ? lastLarge : undefined;
  const executable = new Loading(() => {
    const task = compileAfter(before, loader, content);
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
  while (entries.length > MAX_ENTRIES || bytes > MAX_BYTES) bytes -= entries.shift()?.content.size ?? 0;
}

/**
 * Meters and compiles a file once for each worker. For the first few programs that the run was given, that is off the
 * clock, as loading a runtime is. For any others it is the guest's own doing.
 */
export function* loadExecutable(process: Process, content: Content, isGiven: boolean): Task<Executable> {
  const freeCompiles = freeCompilesLeft.get(process.runKey) ?? MAX_FREE_COMPILES;
  const isFree = isGiven && freeCompiles > 0;
  const startMs = process.usage.spentMs;
  const entry =
    entries.find(({ twins }) => twins.has(content)) ??
    entries.find((other) => equalContent(other.content, content)) ??
    begin(process.loader, content);
  if (isFree) process.addTime(startMs - process.usage.spentMs);
  entry.twins.add(content);
  use(entry);
  const { executable } = entry;
  try {
    if (executable.isDone) return yield* executable.result();
    if (!isFree) return yield* process.loadBilled(executable.result());
    freeCompilesLeft.set(process.runKey, freeCompiles - 1);
    return yield* process.load(executable.result());
  } catch (error) {
    if (error instanceof Error) drop(entry);
    throw error;
  }
}
