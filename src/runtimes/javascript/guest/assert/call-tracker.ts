import { invalidArgValue } from "../core/errors.ts";
import { type AnyFunction, validateInteger } from "../core/validate.ts";
import { warnOfDeprecation } from "../process/warnings.ts";
import { AssertionError } from "./assertion-error.ts";

interface Tracked {
  readonly name: string;
  readonly expected: number;
  readonly stack: Error;
  calls: object[];
}

export class CallTracker {
  readonly #tracked = new Map<unknown, Tracked>();

  constructor() {
    warnOfDeprecation("DEP0173", "assert.CallTracker is deprecated.");
  }

  calls(first?: unknown, second: unknown = 1): AnyFunction {
    if (Reflect.get(process, "_exiting"))
      throw Object.assign(new Error("Cannot call function in process exit handler"), {
        code: "ERR_UNAVAILABLE_DURING_EXIT",
      });
    const [target = (): void => {}, expected] = typeof first === "number" ? [undefined, first] : [first, second];
    validateInteger(expected, "expected", 1, 2 ** 32 - 1);
    const tracked: Tracked = { name: (target as AnyFunction).name || "calls", expected, stack: new Error(), calls: [] };
    const handler = Object.assign(Object.create(null), {
      apply(original: AnyFunction, thisArg: unknown, args: unknown[]): unknown {
        tracked.calls.push(Object.freeze({ thisArg, arguments: Object.freeze([...args]) }));
        return Reflect.apply(original, thisArg, args);
      },
    });
    const wrapper = new Proxy(target as AnyFunction, handler);
    this.#tracked.set(wrapper, tracked);
    return wrapper;
  }

  getCalls(wrapper: unknown): readonly object[] {
    return Object.freeze([...this.#find(wrapper).calls]);
  }

  reset(wrapper?: unknown): void {
    for (const tracked of wrapper === undefined ? this.#tracked.values() : [this.#find(wrapper)]) tracked.calls = [];
  }

  report(): { message: string }[] {
    return [...this.#tracked.values()].flatMap(({ name, expected, stack, calls: { length: actual } }) => {
      const message = `Expected the ${name} function to be executed ${expected} time(s) but was executed ${actual} time(s).`;
      return actual === expected ? [] : { message, actual, expected, operator: name, stack };
    });
  }

  verify(): void {
    const [first, ...others] = this.report();
    if (!first) return;
    throw new AssertionError({
      message: others.length > 0 ? "Functions were not called the expected number of times" : first.message,
    });
  }

  #find(wrapper: unknown): Tracked {
    const tracked = this.#tracked.get(wrapper);
    if (!tracked) throw invalidArgValue("tracked", wrapper, "is not a tracked function");
    return tracked;
  }
}
