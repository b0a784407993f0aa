import { createSandbox, run } from "sandglass";
import { expect, test } from "vitest";
import { randomProgram } from "../../scripts/random-javascript.ts";

const js = (code, options = {}) => run({ language: "javascript", code }, { timeoutMs: 120_000, ...options });
const withFlag = (flag) => ({ env: { NODE_OPTIONS: flag } });
const INTERPRETED = withFlag("--jitless");
const EAGER = withFlag("--always-turbofan");

const HOT = `
const mix = (a, b) => (Math.imul(a, 31) + b) >>> 0;
let hash = 7;
for (let i = 0; i < 2e6; i++) hash = mix(hash, i % 5 ? i : -i);
console.log(hash);`;

test("hot code gives the interpreter's result for far less fuel", async () => {
  const [compiled, interpreted] = [await js(HOT), await js(HOT, INTERPRETED)];
  expect(compiled.output).toMatch(/^\d+\n$/);
  expect(compiled.output).toBe(interpreted.output);
  expect(compiled.fuelUsed).toBeLessThan(interpreted.fuelUsed / 2);
});

test.each([1, 2])("random program %i prints the same however it is compiled", { timeout: 120_000 }, async (seed) => {
  const code = randomProgram(seed, 5);
  const expected = await js(code, INTERPRETED);
  expect([expected.stderr, expected.stdout.split("\n").length]).toEqual(["", 5 * 17 + 1]);
  for (const flag of ["--always-turbofan", "--always-sparkplug"]) {
    const { output, fuelUsed } = await js(code, withFlag(flag));
    expect(output).toBe(expected.output);
    expect(fuelUsed).not.toBe(expected.fuelUsed);
  }
});

test("fuel is the same whatever ran before, and is enough as a limit", async () => {
  const first = await js(HOT, { deterministic: true });
  await js("for (let i = 0, x = 0.5; i < 3e6; i++) x *= 1.0000001;");
  const again = await js(HOT, { deterministic: true, fuel: first.fuelUsed });
  expect([again.output, again.fuelUsed]).toEqual([first.output, first.fuelUsed]);
  expect((await js(HOT, { deterministic: true, fuel: first.fuelUsed - 1000 })).stoppedBy).toBe("fuel");
});

test.each([
  ["a loop", "let x = 0; while (x >= 0) x = (x + 1) & 255;"],
  ["a recursion with no loop", "const f = (n) => (n < 2 ? n : f(n - 1) + f(n - 2)); f(90);"],
  ["a loop that keeps throwing", "for (let i = 0; ; i++) try { null[i]; } catch {}"],
])("%s is stopped by each limit once it is compiled", async (_, code) => {
  expect((await js(code, { ...EAGER, fuel: 3e8 })).stoppedBy).toBe("fuel");
  expect((await js(code, { ...EAGER, timeoutMs: 300 })).stoppedBy).toBe("timeout");
});

test("a vm timeout ends compiled code, and the program goes on", async () => {
  const code = `try { require("vm").runInNewContext("let n = 0; while (n >= 0) n = (n + 1) & 255", {}, { timeout: 300 }); }
    catch (error) { console.log(error.code); }`;
  expect((await js(code, EAGER)).output).toBe("ERR_SCRIPT_EXECUTION_TIMEOUT\n");
});

test("compiled code that fills the memory meets the limit", async () => {
  const { stoppedBy } = await js("const all = []; for (let i = 0; ; i++) all.push({ i });", { memoryBytes: 32 << 20 });
  expect(stoppedBy).toBe("memory");
});

test("a trace through compiled calls is the interpreter's", async () => {
  const code = `const inner = (row) => row.cell.value;
function outer(rows) {
  let sum = 0;
  for (const row of rows) sum += inner(row);
  return sum;
}
for (let i = 0; i < 9; i++) outer([{ cell: { value: i } }, { cell: i < 8 ? {} : null }]);`;
  const { stderr } = await js(code, EAGER);
  expect(stderr).toMatch(/at inner .*main\.js:1:\d+\)\n +at outer .*main\.js:4:/);
  expect(stderr).toBe((await js(code, INTERPRETED)).stderr);
});

test("a compiled recursion goes as deep, and ends in the same error", async () => {
  const code = `let depth = 0;
const dive = (n) => { depth = n; return dive(n + 1) + 1; };
try { dive(0); } catch (error) { console.log(error.name, depth); }`;
  const [name, depth] = (await js(code, withFlag("--always-sparkplug"))).output.split(" ");
  const [, expected] = (await js(code, INTERPRETED)).output.split(" ");
  expect(name).toBe("RangeError");
  expect(Number(depth)).toBeGreaterThanOrEqual(0.95 * Number(expected));
});

test("compiled code gives up every reference that it takes", async () => {
  const code = `class Pair { constructor(a, b) { this.a = a; this.b = b; } }
function work(list, i) {
  let text = "";
  const [first, second] = list;
  for (const item of list) { if (item === second && i % 3) break; text += item.a; }
  try { if (i % 7 === 0) list[9].a; } catch (error) { text = error; }
  list[0] = new Pair([i], { text, peek: () => i });
  return i % 2 ? first : [second, text];
}
const fresh = (i) => [new Pair("a" + i, 1), new Pair(i / 3, 2)];
// The lowest is just after cycles were collected.
function leastUsed() {
  let least = Infinity;
  for (let i = 0; i < 20000; i++) {
    work(fresh(i), i);
    if (i % 100 === 0) least = Math.min(least, process.memoryUsage().heapUsed);
  }
  return least;
}
leastUsed();
console.log(-(leastUsed() - leastUsed()));`;
  const { output } = await js(code, EAGER);
  // One lost object a call would be about a megabyte.
  expect(Math.abs(Number(output))).toBeLessThan(100_000);
});

test("compiled code sees a built-in that is replaced later", async () => {
  const code = `const last = (list) => { const [a] = list; list.push(Math.floor(a / 2)); return list.pop(); };
for (let i = 0; i < 9; i++) last([i]);
Math.floor = () => "floor";
console.log(last([8]));
Array.prototype.pop = () => "pop";
console.log(last([8]));
Array.prototype[Symbol.iterator] = function* () { throw "iterator"; };
try { last([8]); } catch (error) { console.log(error); }`;
  expect((await js(code, EAGER)).output).toBe("floor\npop\niterator\n");
});

test("a cell's compiled function serves later cells", async () => {
  await using box = await createSandbox({ limits: { timeoutMs: 120_000 } });
  const cells = await box.interpreter("javascript");
  await cells.run("function sum(n) { let total = 0; for (let i = 0; i < n; i++) total += i; return total; } sum(2e6)");
  expect((await cells.run("sum(3e6)")).value).toBe("4499998500000");
});

test("a compiled constructor of another context throws its caller's errors", async () => {
  const code = `const make = (body) => require("vm").runInNewContext("(class extends Object { constructor() {" + body + "} })");
for (const [Class, Expected] of [[make("return 1"), TypeError], [make(""), ReferenceError]]) {
  try { new Class(); } catch (error) { console.log(error instanceof Expected); }
}`;
  expect((await js(code, { env: { NODE_OPTIONS: "--always-sparkplug" } })).output).toBe("true\ntrue\n");
});

test("a compiled loop in a constructor of another context throws its caller's errors", async () => {
  const code = `const body = "for (let i = 0; i < 9; i++) if (i > 3) return 1";
const Class = require("vm").runInNewContext("(class extends Object { constructor() {" + body + "} })");
try { new Class(); } catch (error) { console.log(error instanceof TypeError); }`;
  expect((await js(code, { env: { NODE_OPTIONS: "--always-sparkplug" } })).output).toBe("true\n");
});
