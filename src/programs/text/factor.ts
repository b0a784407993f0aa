import type { Task } from "../../worker/syscalls.ts";
import { quoteWord } from "../kit/messages.ts";
import { type Tool, utility } from "../kit/tool.ts";

const MAX_DIGITS = 200;
const TRIAL_LIMIT = 1000n;
const STEP_UNITS = 300;
/** With these, the Miller-Rabin test is exact below 3 × 10^24. */
const WITNESSES = [2n, 3n, 5n, 7n, 11n, 13n, 17n, 19n, 23n, 29n, 31n, 37n, 41n];

function gcd(left: bigint, right: bigint): bigint {
  let [larger, smaller] = [left < 0 ? -left : left, right];
  while (smaller > 0) [larger, smaller] = [smaller, larger % smaller];
  return larger;
}

function isPrime(number: bigint): boolean {
  const bits = (number - 1n).toString(2);
  const lastOne = bits.lastIndexOf("1");
  return WITNESSES.every((witness) => {
    let power = 1n;
    for (let at = 0; at < bits.length; at++) {
      power = (power * power * (bits[at] === "1" ? witness : 1n)) % number;
      if ((at === lastOne && power === 1n) || (at >= lastOne && at < bits.length - 1 && power === number - 1n))
        return true;
    }
    return false;
  });
}

/** Pollard's rho method. */
function* findDivisor(tool: Tool, number: bigint): Task<bigint> {
  const units = STEP_UNITS * String(number).length;
  for (let shift = 1n; ; shift++) {
    const next = (value: bigint): bigint => (value * value + shift) % number;
    let [slow, fast, divisor] = [2n, 2n, 1n];
    while (divisor === 1n) {
      [slow, fast] = [next(slow), next(next(fast))];
      divisor = gcd(slow - fast, number);
      if (tool.spend(units)) yield* tool.pause();
    }
    if (divisor !== number) return divisor;
  }
}

function* printFactors(tool: Tool, word: string): Task<void> {
  if (!/^\+?\d+$/.test(word)) return yield* tool.complain(`${quoteWord(word)} is not a valid positive integer`);
  if (word.length > MAX_DIGITS) return yield* tool.complain(`${quoteWord(word)} is too large`);
  const primes: bigint[] = [];
  let rest = BigInt(word);
  for (let trial = 2n; trial < TRIAL_LIMIT && trial * trial <= rest; trial++) {
    for (; rest % trial === 0n; rest /= trial) primes.push(trial);
    tool.spend(STEP_UNITS);
  }
  const pending = rest > 1n ? [rest] : [];
  for (const part of pending) {
    if (part < TRIAL_LIMIT ** 2n || isPrime(part)) primes.push(part);
    else {
      const divisor = yield* findDivisor(tool, part);
      pending.push(divisor, part / divisor);
    }
    if (tool.spend(STEP_UNITS * word.length ** 2)) yield* tool.pause();
  }
  yield* tool.print(`${[`${BigInt(word)}:`, ...primes.sort((left, right) => Number(left - right))].join(" ")}\n`);
}

export const factor = utility(function* (tool: Tool): Task<void> {
  const { operands } = tool.options("");
  const printAll = function* (words: readonly string[]): Task<void> {
    for (const word of words) yield* printFactors(tool, word.trim());
  };
  yield* operands.length > 0
    ? printAll(operands)
    : tool.open("-").mapLines((line) => printAll(line.match(/\S+/g) ?? []));
});
