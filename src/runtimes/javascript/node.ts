import type { CellOutcome, CellSource, Loader, Process, Task } from "../../worker/syscalls.ts";
import { compileCell } from "./cells.ts";
import { flagsIn, HEAP_SIZE_FLAG, type Invocation, parseCommandLine } from "./command-line.ts";
import { engineOf } from "./engine/engine.ts";
import { EngineExhausted, OutOfMemory } from "./engine/failures.ts";
import type { EngineTask, Machine } from "./engine/machine.ts";
import { EXCEPTION } from "./engine/value.ts";
import type { Idle } from "./guest/core/event-loop.ts";
import type { Surroundings } from "./guest/process/process.ts";
import { GuestDriver } from "./guest-driver.ts";
import { waitFor } from "./services/process.ts";

/** Turns the guest's event loop until a cell ends, or the guest exits, which unwinds through here. Waiting needs no JSPI. */
function* turnLoop(process: Process, machine: Machine, driver: GuestDriver, first: EngineTask): Task<CellOutcome> {
  for (let task = first; ; task = driver.request("turn")) {
    const result = yield* process.enter(() => machine.enter(task));
    // The guest library catches all that a program throws, unless it has no memory left to do so.
    if (result === EXCEPTION) throw new EngineExhausted();
    const { until, watches, outcome } = machine.directly(() => driver.take(result)) as Idle;
    if (outcome)
      return { exitCode: Number(outcome.exitCode), value: outcome.value === null ? null : `${outcome.value}` };
    yield waitFor(process, watches, until);
  }
}

function serveCells(process: Process, cells: CellSource, machine: Machine, driver: GuestDriver): Task<never> {
  return cells.serve(process, function* (spec): Task<CellOutcome> {
    driver.meter.limitHeap();
    driver.meter.refuel();
    const cell = yield* compileCell(process, driver.scripts, spec);
    if (typeof cell !== "string") return yield* turnLoop(process, machine, driver, driver.request("cell", cell));
    yield* process.print("stderr", cell);
    return { exitCode: 1, value: null };
  });
}

function surroundingsOf({ argv, pid, parent, files }: Process): Surroundings {
  return {
    argv0: argv[0] ?? "node",
    pid,
    ppid: parent?.pid ?? 1,
    terminals: [0, 1, 2].filter((fd) => files.find(fd)?.tty),
  };
}

/** As in V8, the last flag wins, and zero asks for no bound. */
function boundMemory(process: Process, { settings }: Invocation): void {
  const mebibytes = Number(settings.findLast(([name]) => HEAP_SIZE_FLAG.test(name))?.[1]);
  if (mebibytes > 0) process.memory.lowerLimit(mebibytes * 2 ** 20);
}

function* runGuest(process: Process, invocation: Invocation): Task<number> {
  boundMemory(process, invocation);
  const loading = engineOf(process.loader);
  const engine = yield* loading.isDone ? loading.result() : process.load(loading.result());
  const realm = yield* engine.acquire(process);
  // Resetting takes longer than a short run does, so the result goes out first.
  process.cleanUps.push(() => engine.release(realm.machine));
  let driver: GuestDriver | undefined;
  try {
    driver = new GuestDriver(realm, engine, process, invocation.settings);
    process.settleFuel = driver.meter.settle.bind(driver.meter);
    const cells = process.cells;
    const start = driver.request(cells ? "startCells" : "start", invocation, process.env, surroundingsOf(process));
    const { exitCode } = yield* turnLoop(process, realm.machine, driver, start);
    return cells ? yield* serveCells(process, cells, realm.machine, driver) : exitCode;
  } catch (error) {
    if (!(error instanceof EngineExhausted || error instanceof OutOfMemory)) throw error;
    throw process.usage.refusedBy === "memory" ? process.outOfMemory() : new Error("the event loop was broken");
  } finally {
    // If the last of the fuel passes the limit, that outranks however the guest ended.
    driver?.meter.settle();
  }
}

/** The `node` program. */
export function* node(process: Process): Task<number> {
  const invocation = parseCommandLine(process.argv.slice(1), flagsIn(process.env));
  if (!("exitCode" in invocation)) return yield* runGuest(process, invocation);
  yield* process.print(invocation.exitCode === 0 ? "stdout" : "stderr", invocation.text);
  return invocation.exitCode;
}

export function* warmNode(loader: Loader): Task<void> {
  yield* engineOf(loader).result();
}
