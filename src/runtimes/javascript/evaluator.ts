import { type Process, Signal } from "../../worker/syscalls.ts";
import { OutOfMemory } from "./engine/failures.ts";
import { Context, EvalFlag, Runtime, Tag } from "./engine/layout.ts";
import type { EngineTask } from "./engine/machine.ts";
import type { Realm } from "./engine/realm.ts";
import { EXCEPTION, tagOf, UNDEFINED } from "./engine/value.ts";
import type { EngineMeter } from "./engine-meter.ts";
import type { Scripts } from "./scripts.ts";

export interface EvaluateOptions {
  /** "module" runs an ES module, and "check" only parses a script. */
  readonly kind?: "script" | "module" | "check";
  /** Makes the source the body of a function, and gives that function. */
  readonly parameters?: readonly string[];
  /** From `code.createContext`. */
  readonly context?: number;
  readonly timeoutMs?: number;
  /** A script that may use `await`. It gives a promise of `{ value }`. */
  readonly awaits?: boolean;
  /** A SIGINT that the process catches rejects that promise with the error "interrupted". */
  readonly breaksOnInterrupt?: boolean;
}

/** The guest's `code.*` calls: those that compile or run more guest code. */
export class Evaluator {
  readonly #realm: Realm;
  readonly #process: Process;
  readonly #meter: EngineMeter;
  readonly #scripts: Scripts;
  readonly #contexts: number[] = [];
  #deadline = Number.POSITIVE_INFINITY;
  #breaksOnInterrupt = false;

  constructor(realm: Realm, process: Process, meter: EngineMeter, scripts: Scripts) {
    this.#realm = realm;
    this.#process = process;
    this.#meter = meter;
    this.#scripts = scripts;
  }

  /** Whether the innermost `vm` timeout has run out, or Ctrl-C was pressed, so that the engine should unwind. */
  mustUnwind(): boolean {
    if (this.#breaksOnInterrupt && this.#process.signals.pending.has(Signal.INT)) return true;
    return this.#deadline !== Number.POSITIVE_INFINITY && this.#process.clock.monotonicMs() >= this.#deadline;
  }

  *call(name: string, [source, filename, options]: unknown[]): EngineTask {
    const realm = this.#realm;
    if (name === "code.evaluate") return yield* this.#evaluate(String(source), String(filename), options ?? {});
    if (name === "code.runJobs") {
      const result = yield* realm.runJobs();
      return tagOf(result) === Tag.int ? UNDEFINED : realm.throw(result);
    }
    const context = realm.machine.exports.QTS_NewContext(realm.runtime, 0);
    if (context === 0) throw new OutOfMemory();
    this.#meter.watchContext(context);
    realm.heap.setValue(context + Context.randomState, realm.heap.value(realm.context + Context.randomState) * 3n);
    return realm.import(this.#contexts.push(context) - 1);
  }

  *#evaluate(source: string, filename: string, options: EvaluateOptions): EngineTask {
    const { kind, parameters, context, timeoutMs, awaits, breaksOnInterrupt = false } = options;
    const realm = this.#realm;
    const isModule = kind === "module";
    const text = this.#scripts.prepare(filename, source, parameters);
    const flags = isModule
      ? EvalFlag.module
      : (kind === "check" ? EvalFlag.compileOnly : 0) | (awaits ? EvalFlag.async : 0);
    const outerBreaks = this.#breaksOnInterrupt;
    this.#breaksOnInterrupt ||= breaksOnInterrupt;
    const outer = this.#deadline;
    if (timeoutMs) this.#deadline = Math.min(outer, this.#process.clock.monotonicMs() + timeoutMs);
    try {
      const result = yield* realm.evaluate(text, filename, flags, this.#contexts[context ?? -1]);
      const { heap, runtime } = realm;
      if (breaksOnInterrupt && this.#process.signals.pending.delete(Signal.INT))
        heap.bytes[runtime + Runtime.uncatchable] = 0;
      if (result === EXCEPTION && this.#deadline < outer && heap.bytes[runtime + Runtime.uncatchable]) {
        heap.bytes[runtime + Runtime.uncatchable] = 0;
        const message = `Script execution timed out after ${timeoutMs}ms`;
        throw Object.assign(new Error(message), { code: "ERR_SCRIPT_EXECUTION_TIMEOUT" });
      }
      if (kind !== "check" || result === EXCEPTION) return result;
      realm.free(result);
      return UNDEFINED;
    } finally {
      this.#deadline = outer;
      this.#breaksOnInterrupt = outerBreaks;
    }
  }
}
