import type { Process, System } from "../../worker/process.ts";
import type { RuntimeLanguage } from "../../worker/protocol.ts";
import { type Invocation, parseCommandLine } from "./command-line.ts";
import { loadEngine } from "./engine/engine.ts";
import { EngineExhausted, OutOfMemory } from "./engine/failures.ts";
import type { EngineTask, Machine } from "./engine/machine.ts";
import { EXCEPTION } from "./engine/value.ts";
import type { Idle } from "./guest/core/event-loop.ts";
import { GuestDriver } from "./guest-driver.ts";
import { LAZY_SERVICES } from "./service-registry.ts";
import { preloadCompilers } from "./typescript/compile.ts";

/** Without a way to wait in the middle of a call, all that a guest may need has to be here before it starts. */
async function loadAhead(process: Process): Promise<void> {
  const names = [...LAZY_SERVICES, "for-await" as const];
  for (const name of names) process.system.assets.request(name);
  for (const name of names) await process.perform(process.script(name));
  await process.perform(preloadCompilers(process));
}

/** Turns the guest's event loop until the guest exits, which unwinds through here. Waiting needs no JSPI. */
async function turnLoop(process: Process, machine: Machine, driver: GuestDriver, first: EngineTask): Promise<never> {
  for (let task = first; ; task = driver.request("turn")) {
    const result = await machine.enter(task);
    // The guest library catches all that a program throws, unless it has no memory left to do so.
    if (result === EXCEPTION) throw new EngineExhausted();
    const { until, descriptors } = driver.take(result) as Idle;
    const files = descriptors.map((fd) => process.files.get(fd));
    const ready = (): boolean => files.some((file) => file.readable());
    await process.wait({ ready, until, on: files.length > 0 ? "input" : undefined });
  }
}

async function runGuest(process: Process, invocation: Invocation): Promise<never> {
  const { job, system } = process;
  const engine = await process.load(loadEngine(system));
  if (system.host.blocking === "none") await loadAhead(process);
  const realm = await process.load(engine.acquire());
  let driver: GuestDriver | undefined;
  try {
    driver = new GuestDriver(realm, engine, process);
    job.settleFuel = driver.meter.settle.bind(driver.meter);
    return await turnLoop(process, realm.machine, driver, driver.request("start", invocation, process.env));
  } catch (error) {
    if (!(error instanceof EngineExhausted || error instanceof OutOfMemory)) throw error;
    throw job.budget.refusedBy === "memory" ? job.budget.stop("memory") : new Error("the event loop was broken");
  } finally {
    // Resetting takes longer than a short run does, so the result goes out first.
    job.cleanUps.push(() => engine.release(realm.machine));
    // If the last of the fuel passes the limit, that outranks however the guest ended.
    driver?.meter.settle();
  }
}

/** The `node` program. */
export async function node(process: Process): Promise<number> {
  const invocation = parseCommandLine(process.argv.slice(1));
  if (!("exitCode" in invocation)) return runGuest(process, invocation);
  process.print(invocation.exitCode === 0 ? "stdout" : "stderr", invocation.text);
  return invocation.exitCode;
}

export async function warmNode(system: System, languages: readonly RuntimeLanguage[]): Promise<void> {
  const { assets } = system;
  const compiler = languages.includes("typescript") ? assets.load("sucrase") : undefined;
  const [source] = await Promise.all([compiler, loadEngine(system)]);
  if (source) assets.evaluate("sucrase", source);
}
