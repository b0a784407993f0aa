import { BootDriver } from "../../src/runtimes/javascript/engine/boot-driver.ts";
import { JsObject } from "../../src/runtimes/javascript/engine/layout.ts";
import type { EngineTask } from "../../src/runtimes/javascript/engine/machine.ts";
import { fromNumber, pointerOf } from "../../src/runtimes/javascript/engine/value.ts";
import { ValueReader } from "../../src/runtimes/javascript/engine/value-reader.ts";

/** A new engine to experiment on. It notes which hooks fire, and `onCall` runs where a script calls `host()`. */
export class Specimen extends BootDriver {
  readonly fired = new Set<string>();
  onCall = (): void => {};
  readonly heap = this.realm.heap;
  readonly runtime = this.realm.runtime;
  readonly context = this.realm.context;
  readonly reader = new ValueReader(this.heap, this.runtime, 2 ** 20);
  override readonly rejection = (): EngineTask => this.#note("rejection");
  override readonly interrupt = (): EngineTask => this.#note("interrupt");
  override readonly resolveModule = (): EngineTask => this.#note("resolveModule");
  override readonly loadModule = (): EngineTask => this.#note("loadModule");

  override call(): EngineTask {
    this.onCall();
    return this.#note("call");
  }

  /** Gives the script's value, or EXCEPTION. */
  evaluate(code: string, flags = 0): bigint {
    return this.realm.machine.enterAtOnce(this.realm.evaluate(code, "probe", flags));
  }

  /** The address of the script's value. */
  address(code: string): number {
    return pointerOf(this.evaluate(code));
  }

  /** The address of what an object of a built-in class holds. */
  dataOf(code: string): number {
    return this.heap.word(this.address(code) + JsObject.data);
  }

  /** The address of an object's shape. */
  shapeOf(code: string): number {
    return this.heap.word(this.address(code) + JsObject.shape);
  }

  /** Calls the function that the script gives, with one that calls the host. */
  withHost(code: string, look: () => boolean): boolean {
    const { machine } = this.realm;
    let result = false;
    this.onCall = (): void => {
      result = look();
    };
    const host = this.realm.unbox(machine.exports.QTS_NewFunction(this.context, 0, 0, 0, 0));
    this.run(this.realm.call(this.evaluate(code), [host]));
    return result;
  }

  // biome-ignore lint/correctness/useYield: it is a generator only to be an EngineTask.
  *#note(hook: string): EngineTask {
    this.fired.add(hook);
    return fromNumber(0);
  }
}

export type Probe = (engine: Specimen, offset: number) => boolean;
