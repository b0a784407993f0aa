import { MeterExport, TANK_UNITS } from "../../../limits/meter-exports.ts";
import { callEngine } from "./engine-calls.ts";
import { FunctionCode, HEAP_BASE, JsObject, PAGE_BYTES, Runtime, Slot } from "./layout.ts";
import type { Library } from "./library.ts";
import type { BacktraceArguments, Driver, EngineTask, Machine } from "./machine.ts";
import { Realm } from "./realm.ts";
import { EXCEPTION, UNDEFINED, type Value } from "./value.ts";
import { ValueReader } from "./value-reader.ts";

/** A task that needs nothing of the engine. */
// biome-ignore lint/correctness/useYield: it is a generator only to be an EngineTask.
function* answer(value: Value): EngineTask {
  return value;
}

function unexpected(): never {
  throw new Error("The guest library needs a process for this, and has none while it boots.");
}

/** Drives a new engine that runs only our own code, with no limits and no process. */
export class BootDriver implements Driver {
  readonly realm: Realm;
  readonly rejection = (): EngineTask => answer(UNDEFINED);
  readonly builtInWillChange = unexpected;
  readonly interrupt: () => EngineTask = unexpected;
  readonly resolveModule: () => EngineTask = unexpected;
  readonly loadModule: () => EngineTask = unexpected;
  readonly pause = unexpected;
  readonly callDeeper = (call: () => Value): Value => call();
  readonly now = (): number => 0;
  readonly #machine: Machine;
  readonly #library: Library;

  constructor(machine: Machine, library: Library) {
    const { exports, heap } = machine;
    this.#machine = machine;
    this.#library = library;
    machine.driver = this;
    exports.initialize();
    const runtime = exports.QTS_NewRuntime();
    heap.setWord(runtime + Runtime.usableSize, Slot.usableSize);
    heap.setWord(runtime + Runtime.stackLimit, HEAP_BASE - 2 ** 20);
    this.realm = new Realm(machine, runtime, exports.QTS_NewContext(runtime, 0));
  }

  call(argc: number, argv: number): EngineTask {
    const { heap, runtime } = this.realm;
    const name = String(new ValueReader(heap, runtime, 1024).readAt(argv));
    const result = callEngine(this.realm, this.#library, name, argc > 1 ? heap.value(argv + 8) : UNDEFINED);
    if (result === undefined) throw new Error(`The guest library called ${name} while it was booting.`);
    return answer(result);
  }

  backtrace(...args: BacktraceArguments): EngineTask {
    this.#machine.exports["stock.buildBacktrace"](...args);
    return answer(UNDEFINED);
  }

  /** There is no second tier yet, so the function starts counting again. */
  tierUp(callee: number): EngineTask {
    const { heap } = this.realm;
    heap.view.setUint16(heap.word(callee + JsObject.data) + FunctionCode.heat, 1, true);
    return answer(0n);
  }

  refuel(): EngineTask {
    this.#machine.exports[MeterExport.fuel].value = TANK_UNITS;
    return answer(UNDEFINED);
  }

  growHeap(end: number): boolean {
    this.#machine.exports.heapPages.value = Math.floor(end / PAGE_BYTES);
    return this.#machine.heap.reach(end, Number.POSITIVE_INFINITY);
  }

  /** Returns the value, or throws what the engine threw, as text. */
  run(task: EngineTask): Value {
    const { realm } = this;
    const value = this.#machine.enterAtOnce(task);
    if (value !== EXCEPTION) return value;
    const exception = realm.takeException();
    const describe = this.#machine.enterAtOnce(realm.evaluate("(e) => e + '\\n' + e?.stack", "describe", 0));
    const text = this.#machine.enterAtOnce(realm.call(describe, [exception]));
    throw new Error(String(new ValueReader(realm.heap, realm.runtime, 2 ** 20).read(text)));
  }
}
