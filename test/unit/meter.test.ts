import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compileMetered, meter } from "../../src/limits/meter.ts";
import { Hook, MeterExport } from "../../src/limits/meter-exports.ts";
import { ModuleError } from "../../src/limits/wasm/reader.ts";
import { Writer } from "../../src/limits/wasm/writer.ts";
import { done } from "../../src/worker/scheduling/task.ts";
import { assemble } from "../wasi/assemble.ts";

const HOOKS = new WebAssembly.Module(
  assemble(`(module (func (export "refuel") (import "h" "refuel"))
    (func (export "growMemory") (import "h" "grow") (param i32) (result i32))
    (func (export "growTable") (import "h" "grow") (param i32 i32) (result i32)))`),
);

const instantiate = (bytes) => new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports;

/** Calls `main` of the metered module, refuelling `tank` units at a time. */
function runMetered(bytes, argument = 0, tank = 50) {
  const exports = instantiate(meter(bytes));
  const counter = exports[MeterExport.fuel];
  let [fuel, level, refuels] = [0, 0, 0];
  const refuel = () => {
    refuels++;
    fuel += level - counter.value;
    level = counter.value = tank;
  };
  const hooks = new WebAssembly.Instance(HOOKS, { h: { refuel, grow: (amount) => amount } }).exports;
  for (const [name, slot] of Object.entries(Hook)) exports[MeterExport.hooks].set(slot, hooks[name]);
  exports[MeterExport.start]?.();
  const value = exports.main(argument);
  return { value, fuel: fuel + level - counter.value, refuels, exports };
}

const main = (body, fields = "") =>
  `(module ${fields} (func (export "main") (param $n i32) (result i32) (local $sum i32) ${body}))`;
const countingDown = (body) =>
  `(loop $again ${body} (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1))))) (local.get $sum)`;
const add = (value) => `(local.set $sum (i32.add (i32.mul (local.get $sum) (i32.const 31)) ${value}))`;

const FEATURES = {
  "loops, branches and tables of branches": main(
    countingDown(`(block $a (block $b (block $c (br_table $a $b $c (i32.rem_u (local.get $n) (i32.const 4))))
      ${add("(i32.const 1)")}) (if (i32.and (local.get $n) (i32.const 1)) (then ${add("(local.get $n)")}) (else (br $a))))`),
  ),
  "numbers of each width": main(
    countingDown(
      add(`(i32.xor (i32.wrap_i64 (i64.mul (i64.const -0x7edcba9876543211) (i64.extend8_s (i64.extend_i32_u (local.get $n)))))
        (i32.trunc_sat_f64_s (f64.mul (f64.promote_f32 (f32.const 3.0303)) (f64.convert_i32_s (local.get $n)))))`),
    ),
  ),
  "loops that take and give several values": main(
    `(i32.const 1) (local.get $n)
     (loop $again (param i32 i32) (result i32 i32)
       (local.set $n) (i32.add (local.get $n)) (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (br_if $again (local.get $n)))
     (i32.add)`,
  ),
  "a start function and globals": main(
    countingDown(add("(global.get $g)")),
    "(global $g (mut i32) (i32.const 0)) (func $init (global.set $g (i32.const 9))) (start $init)",
  ),
  "bulk memory": main(
    countingDown(`(memory.fill (local.get $n) (local.get $n) (i32.const 99)) (memory.init $d (i32.const 3) (i32.const 1) (i32.const 4))
      (memory.copy (i32.const 500) (i32.const 0) (local.get $n)) ${add("(i32.load offset=501 (i32.const 1))")}
      ${add("(memory.grow (i32.const 1))")}`),
    '(memory (export "memory") 1) (data $d "passive")',
  ),
  "reference types": main(
    countingDown(`${add("(table.grow $b (ref.func $two) (i32.const 2))")} (table.fill $b (i32.const 0) (ref.func $one) (i32.const 1))
      (table.init $a $e (i32.const 0) (i32.const 0) (i32.const 2)) (table.copy $a $b (i32.const 1) (i32.const 1) (i32.const 1))
      (table.set $a (i32.const 2) (select (result funcref) (table.get $b (i32.const 0)) (ref.null func) (i32.const 1)))
      ${add("(call_indirect $a (result i32) (i32.rem_u (local.get $n) (i32.const 3)))")} ${add("(table.size $b)")}`),
    `(table $a 3 funcref) (table $b 0 funcref) (elem $e func $one $two)
     (func $one (result i32) (i32.const 1)) (func $two (result i32) (i32.const 2))`,
  ),
  SIMD: main(
    countingDown(`(v128.store offset=3 (i32.const 0) (i8x16.shuffle 3 11 3 11 2 16 4 5 6 7 8 9 10 11 12 31
        (i32x4.mul (i32x4.splat (local.get $n)) (v128.const i32x4 0x03030303 0x0b0b0b0b 3 11))
        (v128.load8_lane offset=3 11 (i32.const 0) (v128.load32_zero (i32.const 4)))))
      ${add("(i8x16.extract_lane_u 3 (i16x8.replace_lane 3 (v128.load (i32.const 3)) (local.get $n)))")}`),
    '(memory (export "memory") 1)',
  ),
  "tail calls": main(
    "(return_call $even (local.get $n) (i32.const 0))",
    `(table funcref (elem $even)) (func $even (param i32 i32) (result i32)
       (if (i32.eqz (local.get 0)) (then (return (local.get 1))))
       (return_call_indirect (param i32 i32) (result i32) (i32.sub (local.get 0) (i32.const 1)) (i32.add (local.get 1) (local.get 0)) (i32.const 0)))`,
  ),
  exceptions: main(
    countingDown(
      add(`(try (result i32)
        (do (try (result i32) (do (try (result i32) (do (call $odd (local.get $n))) (delegate 0))) (catch_all (rethrow 0))))
        (catch $oops (i32.mul (i32.const 3))))`),
    ),
    `(tag $oops (param i32)) (func $odd (param i32) (result i32)
       (if (i32.and (local.get 0) (i32.const 1)) (then (throw $oops (local.get 0)))) (i32.const 5))`,
  ),
};

describe.each(Object.entries(FEATURES))("%s", (_name, text) => {
  const bytes = assemble(text);

  test("give the same results metered and unmodified", () => {
    const plain = instantiate(bytes);
    const { value, exports } = runMetered(bytes, 200);
    expect(value).toBe(plain.main(200));
    if (plain.memory) expect(Buffer.from(exports.memory.buffer).equals(Buffer.from(plain.memory.buffer))).toBe(true);
  });

  test("burn fuel as they work, however often they refuel", () => {
    expect(runMetered(bytes, 200).fuel).toBeGreaterThan(runMetered(bytes, 100).fuel + 100);
    expect(runMetered(bytes, 200, 1e6).fuel).toBe(runMetered(bytes, 200, 0).fuel);
  });
});

describe("the cost model", () => {
  const costOf = (body, fields) => {
    const perPass = (text) => (runMetered(assemble(text), 8).fuel - runMetered(assemble(text), 4).fuel) / 4;
    return perPass(main(countingDown(body), fields)) - perPass(main(countingDown(""), fields));
  };
  const nops = (count) => "nop ".repeat(count);

  test("charges the longest path, not every branch", () => {
    expect(costOf(nops(10))).toBe(10);
    expect(costOf(`(if (local.get $n) (then ${nops(10)}) (else ${nops(30)}))`)).toBe(33);
    expect(costOf(`(block $a (block $b (br_table $a $b (local.get $n))) ${nops(20)} (br $a) ${nops(5)})`)).toBe(25);
  });

  test("charges copies by their length, and a throw for its unwinding", () => {
    const fill = (length) => costOf(`(memory.fill (i32.const 0) (i32.const 0) (i32.const ${length}))`, "(memory 1)");
    expect(fill(8000) - fill(0)).toBe(1000);
    expect(costOf("(try (do (throw $t)) (catch_all))", "(tag $t)")).toBeGreaterThan(2000);
  });

  // Each `tick` is four instructions that count themselves.
  const TICK = "(global.set $done (i32.add (global.get $done) (i32.const 4)))";
  const COIN = "(call $coin)";
  const { code } = fc.letrec((tie) => ({
    code: fc.array(tie("step"), { maxLength: 4 }).map((steps) => steps.join(" ")),
    step: fc.oneof(
      { maxDepth: 4 },
      fc.integer({ min: 1, max: 40 }).map((count) => TICK.repeat(count)),
      fc.constantFrom(`(br_if 0 ${COIN})`, `(br_if 1 ${COIN})`, `(if ${COIN} (then (br_table 1 2 ${COIN})))`),
      fc.constantFrom("(call $maybeThrow)", `(if ${COIN} (then (throw $t)))`),
      tie("code").map((inner) => `(block ${inner})`),
      tie("code").map((inner) => `(loop ${inner})`),
      fc.tuple(tie("code"), tie("code")).map(([yes, no]) => `(if ${COIN} (then ${yes}) (else ${no}))`),
      fc.tuple(tie("code"), tie("code")).map(([body, handler]) => `(try (do ${body}) (catch_all ${handler}))`),
    ),
  }));

  test("never charges less than the work done, on seeded random control flow", () => {
    // The coin and the throw are free or refunded here, so that they hide no shortfall.
    const fields = `(tag $t) (global $done (mut i32) (i32.const 0)) (global $bits (mut i32) (i32.const 0))
      (global $throws (export "throws") (mut i32) (i32.const 0))
      (func $coin (result i32) (i32.and (global.get $bits) (i32.const 1)) (global.set $bits (i32.shr_u (global.get $bits) (i32.const 1))))
      (func $maybeThrow (if ${COIN} (then (throw $t))))`;
    const counted = (text) =>
      text.replaceAll("(throw $t)", "(global.set $throws (i32.add (global.get $throws) (i32.const 1))) (throw $t)");
    const property = fc.property(code, fc.array(fc.integer(), { minLength: 4 }), (body, coins) => {
      const text = `(global.set $bits (local.get $n)) (try (do (block ${body})) (catch_all)) ${TICK.repeat(9)} (global.get $done)`;
      const bytes = assemble(counted(main(text, fields)));
      for (const bits of coins) {
        const { value, fuel, exports } = runMetered(bytes, bits);
        expect(value).toBe(instantiate(bytes).main(bits));
        expect(fuel - exports.throws.value * 2000).toBeGreaterThanOrEqual(value);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe("a small function that its callers pay for", () => {
  const TICK = "(global.set $done (i32.add (global.get $done) (i32.const 4)))";
  const COUNT = 4;
  // Each takes the depth that is left. The table holds them all, and function 0 is not the first of the module.
  const moduleOf = (bodies) =>
    assemble(
      main(
        "(call $f0 (local.get $n)) (global.get $done)",
        `(global $done (mut i32) (i32.const 0)) (table funcref (elem ${bodies.map((_, at) => `$f${at}`).join(" ")}))
         (func $first) ${bodies.map((body, at) => `(func $f${at} (param $depth i32) (local $i i32) ${body})`).join(" ")}`,
      ),
    );
  const DEEPER = "(i32.sub (local.get $depth) (i32.const 1))";
  const GUARD = "(br_if 0 (i32.eqz (local.get $depth)))";

  test("computes the same and is never charged less than its work, in seeded random call graphs", () => {
    const callee = fc.nat(COUNT - 1);
    const call = fc.oneof(
      callee.map((at) => `(call $f${at} ${DEEPER})`),
      callee.map((at) => `(call $f${at} ${DEEPER})`),
      callee.map((at) => `(call_indirect (param i32) ${DEEPER} (i32.const ${at}))`),
      callee.map((at) => `(return_call $f${at} ${DEEPER})`),
    );
    const step = fc.oneof(
      call,
      fc.integer({ min: 1, max: 12 }).map((count) => TICK.repeat(count)),
      call.map((inner) => `(if (i32.and (global.get $done) (i32.const 4)) (then ${inner}))`),
      call.map((inner) => `(loop ${inner} (br_if 0 (local.tee $i (i32.eqz (local.get $i)))))`),
    );
    // With nine ticks none is a free leaf.
    const body = fc.array(step, { maxLength: 3 }).map((steps) => `${TICK.repeat(9)} ${GUARD} ${steps.join(" ")}`);
    const property = fc.property(fc.array(body, { minLength: COUNT, maxLength: COUNT }), (bodies) => {
      const bytes = moduleOf(bodies);
      const { value, fuel } = runMetered(bytes, 4);
      expect(value).toBe(instantiate(bytes).main(4));
      expect(fuel).toBeGreaterThanOrEqual(value);
      expect(runMetered(bytes, 4, 1e6).fuel).toBe(fuel);
    });
    fc.assert(property, { seed: 22, numRuns: 200 });
  });

  test("halves the tests for fuel in a recursion that has no loop, and leaves the rest", () => {
    const bytes = moduleOf([`${GUARD} (call $f0 ${DEEPER})`]);
    // With an empty tank, every test refuels. `main` has one too.
    expect(runMetered(bytes, 200, 0).refuels).toBe(1 + 100);
  });
});

test("a small loop computes the same unrolled, wherever its jumps go, and pays for every pass", () => {
  const bit = fc.nat(7).map((shift) => `(i32.and (local.get $sum) (i32.const ${1 << shift}))`);
  const jump = fc.tuple(fc.constantFrom("$again", "$again", "$inner", "$outer", "0"), bit);
  const branch = jump.map(([label, condition]) => `(br_if ${label} ${condition})`);
  const step = fc.oneof(
    branch,
    fc.constant(add("(local.get $n)")),
    fc.tuple(bit, branch).map(([condition, inner]) => `(if ${condition} (then ${inner} ${add("(i32.const 1)")}))`),
  );
  const property = fc.property(fc.array(step, { minLength: 1, maxLength: 4 }), fc.nat(40), (steps, count) => {
    const loop = `(loop $again
      (br_if $outer (i32.lt_s (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (i32.const 0)))
      (local.set $passes (i32.add (local.get $passes) (i32.const 1))) ${steps.join(" ")} (br_if $again (local.get $n)))`;
    const body = `(local $passes i32) (block $outer (block $inner ${loop} ${add("(i32.const 2)")}) ${add("(i32.const 3)")})
      (i32.or (i32.shl (local.get $sum) (i32.const 8)) (local.get $passes))`;
    const bytes = assemble(main(body));
    const { value, fuel } = runMetered(bytes, count);
    expect(value).toBe(instantiate(bytes).main(count));
    expect(fuel).toBeGreaterThanOrEqual((value & 255) * 11);
  });
  fc.assert(property, { seed: 17, numRuns: 200 });
});

describe("a refusal names its cause", () => {
  const HEADER = [0, 97, 115, 109, 1, 0, 0, 0];
  const section = (id, contents) => [...new Writer().byte(id).sized(contents).view()];
  const withSection = (id, ...contents) => Uint8Array.from([...HEADER, ...section(id, contents)]);
  const withBody = (code) => {
    const body = new Writer().byte(0).bytes(code).byte(0x0b).view();
    const head = new Writer().bytes(withSection(1, 1, 0x60, 0, 0)).bytes(section(3, [1, 0]));
    return head.byte(10).sized(new Writer().byte(1).sized(body).view()).view();
  };
  const withCode = (...code) => withBody(code);

  test.each([
    ["not a WebAssembly module", Uint8Array.of(1, 2, 3)],
    ["the component model", Uint8Array.of(0, 97, 115, 109, 13, 0, 1, 0)],
    ["an unknown binary version", Uint8Array.of(0, 97, 115, 109, 2, 0, 0, 0)],
    ["the unknown section 14", withSection(14)],
    ["section 1 twice", Uint8Array.from([...withSection(1, 0), ...section(1, [0])])],
    ["over 10000 sections", Uint8Array.from([...HEADER, ...Array(10_001).fill([0, 1, 0]).flat()])],
    [
      "section 9 is over 16 MiB",
      new Writer()
        .bytes(HEADER)
        .byte(9)
        .sized(new Uint8Array(17 << 20))
        .view(),
    ],
    ["a function is too large", withBody(new Uint8Array(8e6))],
    ["too many loops", withBody(Buffer.alloc(3 * 200_002, Uint8Array.of(0x03, 0x40, 0x0b)))],
    ["nested too deeply", withBody(Buffer.alloc(2 * 100_002, Uint8Array.of(0x02, 0x40)))],
    ["too long", withSection(10, 0xff, 0xff, 0xff, 0xff, 0x0f)],
    ["threads (shared memory)", assemble("(module (memory 1 1 shared))")],
    ["threads (atomic instructions)", assemble("(module (func (atomic.fence)))")],
    ["memory64", assemble("(module (memory i64 1))")],
    ["multiple memories", assemble("(module (memory 1) (memory 1))")],
    ["custom page sizes", withSection(5, 1, 8, 1, 0)],
    ["garbage collection", withSection(1, 1, 0x5f, 0)],
    ["garbage collection", withCode(0xfb, 0x1c)],
    ["typed references", withCode(0x14, 0)],
    ["relaxed SIMD", withCode(0xfd, 0x80, 0x02)],
    ["stack switching", withCode(0xe0, 0)],
    ["wide arithmetic", withCode(0xfc, 19)],
    ["the unknown instruction 0xff", withCode(0xff)],
    ["a table of exceptions", withSection(4, 1, 0x69, 0, 1)],
    ["an exception that holds another", assemble("(module (tag (param exnref)))")],
    ["an exception of over 32 values", assemble(`(module (tag (param ${"i32 ".repeat(33)})))`)],
    ['"sandglass.start" is reserved', assemble('(module (func (export "sandglass.start")))')],
  ])("%s", (cause, bytes) => {
    expect(() => meter(bytes)).toThrow(ModuleError);
    expect(() => meter(bytes)).toThrow(cause);
  });

  test.each([
    ["global", withCode(0x41, 0, 0x24, 0)],
    ["function", withCode(0x10, 1)],
    ["copy of a function", withCode(0x10, 0, 0x10, 1)],
    ["table", withCode(0x41, 0, 0xd0, 0x70, 0x26, 0)],
    ["local", withCode(0x03, 0x40, 0x41, 9, 0x21, 0, 0x0c, 0, 0x0b)],
  ])("a module cannot name the %s that metering adds", (_name, bytes) => {
    expect(() => meter(bytes)).toThrow("the module is not valid");
    expect(() => compileInTurns(bytes)).toThrow("the module is not valid");
  });
});

function compileInTurns(bytes) {
  const steps = compileMetered(bytes, (code) => done(new WebAssembly.Module(code)));
  for (let pauses = 0; ; pauses++) {
    const step = steps.next();
    if (step.done) return { module: step.value, pauses };
  }
}

test("a large module is metered in turns", () => {
  const bytes = assemble(`(module ${`(func ${"(loop) ".repeat(2000)})`.repeat(20)})`);
  const { module, pauses } = compileInTurns(bytes);
  expect(WebAssembly.Module.exports(module).map(({ name }) => name)).toContain(MeterExport.fuel);
  expect(pauses).toBeGreaterThan(3);
});

test("seeded mutations give a ModuleError or a valid module, and only from a valid one", () => {
  const seeds = Object.values(FEATURES).map((text) => assemble(text));
  const edit = fc.tuple(fc.nat(), fc.constantFrom("set", "set", "set", "insert", "remove"), fc.nat(255));
  const outcomes = { metered: 0, refused: 0 };
  const property = fc.property(
    fc.constantFrom(...seeds),
    fc.array(edit, { minLength: 1, maxLength: 3 }),
    (seed, edits) => {
      const list = [...seed];
      for (const [place, how, byte] of edits) {
        list.splice(8 + (place % (list.length - 8)), how === "insert" ? 0 : 1, ...(how === "remove" ? [] : [byte]));
      }
      const bytes = Uint8Array.from(list);
      let metered: Uint8Array<ArrayBuffer>;
      try {
        metered = meter(bytes);
      } catch (error) {
        expect(error).toBeInstanceOf(ModuleError);
        // What the engine takes is refused only by name: the rewriter never breaks it.
        if (WebAssembly.validate(bytes)) expect(error.message).toContain("does not support");
        outcomes.refused++;
        return;
      }
      expect([WebAssembly.validate(bytes), WebAssembly.validate(metered)]).toEqual([true, true]);
      outcomes.metered++;
    },
  );
  fc.assert(property, { seed: 1, numRuns: 20_000 });
  expect(Math.min(outcomes.metered, outcomes.refused)).toBeGreaterThan(200);
});
