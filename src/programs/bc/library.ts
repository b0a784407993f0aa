import type { Task } from "../../worker/syscalls.ts";
import type { Tool } from "../kit/tool.ts";
import { abs, type Decimal, decimal, digitsAt, tenTo, unitsFor, wholeRoot } from "./decimal.ts";

const GUARD_DIGITS = 20;

/** Fixed-point arithmetic with more digits than the result needs, so that every digit of that is right. */
class Series {
  readonly one: bigint;
  readonly #tool: Tool;
  readonly #units: number;

  constructor(tool: Tool, scale: number) {
    this.one = tenTo(scale);
    this.#tool = tool;
    this.#units = 3 * unitsFor(scale);
  }

  *exponential(x: bigint): Task<bigint> {
    const halvings = (abs(x) / this.one).toString(2).length + 4;
    let value = yield* this.#sum(this.one, x >> BigInt(halvings), (term, index) => term / index);
    for (let count = 0; count < halvings; count++) {
      value = this.#times(value, value);
      yield* this.#step(1);
    }
    return value;
  }

  *logarithm(x: bigint): Task<bigint> {
    let [near, doublings] = [x, 1n];
    for (; abs(near - this.one) > this.one / 8n; doublings++) {
      near = wholeRoot(near * this.one);
      yield* this.#step(4);
    }
    const ratio = ((near - this.one) * this.one) / (near + this.one);
    return (yield* this.#oddPowers(ratio, 1n)) << doublings;
  }

  *arctangent(x: bigint): Task<bigint> {
    let small = x;
    for (let count = 0; count < 3; count++) {
      small = (small * this.one) / (this.one + wholeRoot(this.one ** 2n + small ** 2n));
      yield* this.#step(4);
    }
    return 8n * (yield* this.#oddPowers(small, -1n));
  }

  /** With a quarter turn more, it is the cosine. */
  *sine(x: bigint, quarters: bigint): Task<bigint> {
    const quarter = 2n * (yield* this.arctangent(this.one));
    const angle = (x + quarters * quarter) % (4n * quarter);
    return yield* this.#sum(
      angle,
      -this.#times(angle, angle),
      (term, index) => term / (2n * index * (2n * index + 1n)),
    );
  }

  *bessel(order: bigint, x: bigint): Task<bigint> {
    let first = order < 0 && order % 2n !== 0n ? -this.one : this.one;
    for (let index = 1n; index <= abs(order) && first !== 0n; index++) {
      first = this.#times(first, x) / (2n * index);
      yield* this.#step(1);
    }
    return yield* this.#sum(first, -this.#times(x, x) / 4n, (term, index) => term / (index * (index + abs(order))));
  }

  #times(left: bigint, right: bigint): bigint {
    return (left * right) / this.one;
  }

  *#step(count: number): Task<void> {
    if (this.#tool.spend(count * this.#units)) yield* this.#tool.pause();
  }

  /** Each term is the last one times `factor`, then adjusted. */
  *#sum(first: bigint, factor: bigint, adjust: (term: bigint, index: bigint) => bigint): Task<bigint> {
    let sum = 0n;
    for (let term = first, index = 1n; term !== 0n; term = adjust(this.#times(term, factor), index++)) {
      sum += term;
      yield* this.#step(1);
    }
    return sum;
  }

  /** x ± x³/3 + x⁵/5 ± ... */
  #oddPowers(x: bigint, sign: bigint): Task<bigint> {
    return this.#sum(x, sign * this.#times(x, x), (term, index) => (term * (2n * index - 1n)) / (2n * index + 1n));
  }
}

/** The functions of `bc -l`, and how many arguments each takes. */
export const LIBRARY: ReadonlyMap<string, number> = new Map(Object.entries({ s: 1, c: 1, a: 1, l: 1, e: 1, j: 2 }));

export function* callLibrary(tool: Tool, name: string, args: readonly Decimal[], scale: number): Task<Decimal> {
  const x = args.at(-1) as Decimal;
  if (name === "l" && x.digits <= 0) return decimal((1n - tenTo(scale)) * tenTo(scale), scale);
  if (name === "c" && x.digits === 0n) return decimal(tenTo(scale), scale);
  const whole = Number(digitsAt(x, 0));
  const growth = name === "j" ? Math.abs(whole) : name === "e" ? Math.max(whole, 0) : 0;
  const working = scale + GUARD_DIGITS + Math.ceil(growth / 2) + Math.max(x.size, x.scale);
  const [series, fixed] = [new Series(tool, working), digitsAt(x, working)];
  const tasks: Record<string, () => Task<bigint>> = {
    s: () => series.sine(fixed, 0n),
    c: () => series.sine(fixed, 1n),
    a: () => series.arctangent(fixed),
    l: () => series.logarithm(fixed),
    e: () => series.exponential(fixed),
    j: () => series.bessel(digitsAt(args[0] as Decimal, 0), fixed),
  };
  return decimal((yield* (tasks[name] as () => Task<bigint>)()) / tenTo(working - scale), scale);
}
