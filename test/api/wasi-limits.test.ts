import { createSandbox } from "sandglass";
import { describe, expect, test } from "vitest";
import { capabilities, isBrowser, printed } from "../support/guests.ts";
import { assemble } from "../wasi/assemble.ts";
import { data, ERRNO, HELLO, print, program, runModule, sleepFor, sys, trace, vector } from "../wasi/programs.ts";

const MIB = 1 << 20;
const PAGE = 65536;

const forever = (body = "") => `(loop $again ${body} (br $again))`;
const repeat = (count, body = "") =>
  `(loop $again ${body} (br_if $again (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const ${count}))))`;
const catching = (body) => `(try (do ${body}) (catch_all))`;
const STARTED = { fields: data(100, "started") };
const started = print(100, 7);

const HELPERS = `${STARTED.fields} (tag $oops) (table $slots 100000 funcref) (elem declare func $tail)
  (func $tail (return_call $tail))
  (func $tree (param i32) (if (local.get 0) (then
    (call $tree (i32.sub (local.get 0) (i32.const 1))) (call $tree (i32.sub (local.get 0) (i32.const 1))))))`;

describe.each([
  ["timeout", { timeoutMs: 100 }],
  ["fuel", { fuel: 2e7 }],
])("%s stops", (stoppedBy, limits) => {
  test.each([
    ["a loop", forever()],
    ["a loop that catches", forever(catching(forever()))],
    ["system calls under a catch", forever(catching(`(drop ${sys("sched_yield")})`))],
    ["tail calls", "(call $tail)"],
    ["recursion with no loop", "(call $tree (i32.const 99))"],
    ["exceptions", forever(catching("(throw $oops)"))],
    ["fills of memory", forever("(memory.fill (i32.const 0) (i32.const 1) (i32.const 0x1000000))")],
    ["fills of a table", forever("(table.fill $slots (i32.const 0) (ref.func $tail) (i32.const 100000))")],
    ["growing by nothing", forever("(drop (memory.grow (i32.const 0)))")],
    ["random bytes", forever(`(drop ${sys("random_get", 0, 0x1000000)})`)],
    ["empty writes", forever(`(drop ${sys("fd_write", 1, 1024, 1024, 0)})`)],
  ])("%s", async (_name, body) => {
    const result = await runModule(program(started + body, { fields: HELPERS, memory: "256" }), limits);
    expect(result).toMatchObject({ stoppedBy, exitCode: null, stdout: "started", stderr: "" });
  });

  test("a start function", async () => {
    const bytes = program("", { fields: `(func $spin ${forever()}) (start $spin)` });
    expect(await runModule(bytes, limits)).toMatchObject({ stoppedBy });
  });
});

test("the deadline holds in a sleep", async () => {
  const result = await runModule(program(started + catching(sleepFor(1e9)) + started, STARTED), { timeoutMs: 100 });
  expect(result).toMatchObject({ stoppedBy: "timeout", stdout: "started" });
});

test.each([
  ["spins", forever(catching(forever()))],
  ["sleeps", sleepFor(1e9)],
])("stop() ends a program that %s, and the next run works", async (_name, body) => {
  const box = await createSandbox({ files: { p: program(started + body, STARTED), HELLO } });
  const running = box.run(["./p"]);
  await printed(running, "started");
  if (capabilities.has("suspend")) expect((await box.run(["./HELLO"])).stdout).toBe("hello\n");
  expect(await running.stop()).toMatchObject({ stoppedBy: "abort", stdout: "started" });
  expect((await box.run(["./HELLO"])).stdout).toBe("hello\n");
});

describe("fuel", () => {
  test("is what the cost model says, on every host", async () => {
    // Entering a short function that calls nothing is free, so only the passes count.
    const count = (passes) => assemble(`(module (func (export "_start") (local $i i32) ${repeat(passes)}))`);
    expect((await runModule(count(1_000_000))).fuelUsed).toBe(8_000_000);
    const yields = await Promise.all([1, 11].map((n) => runModule(program(repeat(n, `(drop ${sys("sched_yield")})`)))));
    expect(yields[1].fuelUsed - yields[0].fuelUsed).toBe(10 * (1000 + 10));
  });

  test("exactly enough passes, and one unit less does not", async () => {
    const bytes = program(`${repeat(500_000)} ${started} (call $proc_exit (i32.const 0))`, STARTED);
    const { fuelUsed } = await runModule(bytes);
    expect(await runModule(bytes, { fuel: fuelUsed })).toMatchObject({ ok: true, fuelUsed });
    expect(await runModule(bytes, { fuel: fuelUsed - 1 })).toMatchObject({ stoppedBy: "fuel", fuelUsed: fuelUsed - 1 });
  });

  test("is not paid back by a huge length", async () => {
    const body = `${repeat(1000)} (table.fill $slots (i32.const 0) (ref.null func) (i32.const 0xf0000000))`;
    const result = await runModule(program(body, { fields: HELPERS }));
    expect(result.exitCode).toBe(134);
    expect(result.fuelUsed).toBeGreaterThan(8000);
  });
});

describe("memory", () => {
  const limits = { memoryBytes: 4 * MIB };
  const untilRefused = (grow) => `(loop $again (br_if $again (i32.ne ${grow} (i32.const -1))))`;

  test("grows to the limit and no further, and the program may go on", async () => {
    const grow = untilRefused("(memory.grow (i32.const 1))");
    expect(await runModule(program(`${grow} (call $proc_exit (memory.size))`), limits)).toMatchObject({
      exitCode: 64,
      stoppedBy: "memory",
      peakMemoryBytes: 4 * MIB,
    });
    expect(await runModule(program(grow), limits)).toMatchObject({ ok: true, stoppedBy: null });
  });

  test("that has grown is seen by system calls", async () => {
    const body = `${started} (drop (memory.grow (i32.const 1))) (i32.store8 (i32.const 70000) (i32.const 33)) ${print(70000, 1)}`;
    expect(await runModule(program(body, STARTED))).toMatchObject({ stdout: "started!", peakMemoryBytes: 2 * PAGE });
  });

  test("a module's own maximum is no refusal by the sandbox, and costs nothing", async () => {
    const body = `${repeat(99, "(drop (memory.grow (i32.const 9))) (drop (table.grow $t (ref.null func) (i32.const 9)))")} unreachable`;
    const result = await runModule(
      program(body, { memory: "1 2", fields: "(table 0 funcref) (table $t 0 2 funcref)" }),
    );
    expect(result).toMatchObject({ exitCode: 134, stoppedBy: null, peakMemoryBytes: PAGE });
  });

  test("counts tables", async () => {
    const body = `${untilRefused("(table.grow $t (ref.null extern) (i32.const 1000))")} unreachable`;
    const result = await runModule(program(body, { fields: "(table $t 0 externref)" }), limits);
    expect(result).toMatchObject({ exitCode: 134, stoppedBy: "memory" });
    expect(result.peakMemoryBytes).toBeGreaterThan(3 * MIB);
  });

  test.each([
    ["memory", { memory: "65536" }],
    ["tables", { fields: "(table 9000 funcref)".repeat(20) }],
    ["element segments", { fields: `(elem func ${"0 ".repeat(50_000)})`.repeat(2), memory: "60" }],
  ])("a program that starts with too much in %s does not start", async (_name, parts) => {
    const result = await runModule(program(print(0, 1), parts), limits);
    expect(result).toMatchObject({ stoppedBy: "memory", exitCode: null, stdout: "", peakMemoryBytes: 0 });
  });
});

test("output stops at the limit, which cannot be caught", async () => {
  const result = await runModule(program(forever(catching(started)), STARTED), { maxOutputBytes: 10 });
  expect(result).toMatchObject({ stoppedBy: "output", truncated: true, stdout: "startedsta" });
});

describe("files", () => {
  const untilErrno = (call) => forever(`(if (local.tee $i ${call}) (then (call $proc_exit (local.get $i))))`);
  const create = sys("path_open", 3, 0, 100, 7, 1, 64, 0, 0, 16);
  const fd = "(i32.load (i32.const 16))";
  const nextName = "(i32.store8 (i32.const 100) (i32.add (i32.load8_u (i32.const 100)) (i32.const -1)))";

  test.each([
    ["bytes", `(drop ${create}) ${vector(0, 0, 5000)} ${untilErrno(sys("fd_write", fd, 0, 1, 8))}`],
    ["a sparse file", `(drop ${create}) ${untilErrno(sys("fd_filestat_set_size", fd, 2 ** 40))}`],
    ["names", untilErrno(`(block (result i32) ${nextName} ${create})`)],
  ])("the disk refuses too many %s", async (_name, body) => {
    const result = await runModule(program(body, STARTED), { diskBytes: 50_000, maxFiles: 20 });
    expect(result).toMatchObject({ exitCode: ERRNO.NOSPC, stoppedBy: "disk" });
  });

  test("descriptors run out", async () => {
    expect((await runModule(program(untilErrno(create), STARTED))).exitCode).toBe(ERRNO.MFILE);
  });
});

describe("the stack", () => {
  test.each([
    ["plain recursion", "(call $down)"],
    ["recursion that catches", catching("(call $down)")],
    ["recursion that makes system calls", `${catching(`(drop ${sys("sched_yield")})`)} (call $down)`],
  ])("overflows in %s, and ends that run alone", async (_name, step) => {
    const fields = `${STARTED.fields} (func $down (local ${"i64 ".repeat(8)}) ${step} (call $down))`;
    const box = await createSandbox({ files: { p: program(`${started} (call $down)`, { fields }), HELLO } });
    expect(await box.run(["./p"])).toMatchObject({ stoppedBy: "stack", exitCode: null, stdout: "started" });
    expect((await box.run(["./HELLO"])).stdout).toBe("hello\n");
  });

  test.runIf(isBrowser)("an overflow amid changes to files leaves the page and the worker agreed", async () => {
    const make = `(drop ${sys("path_create_directory", 3, 100, 7)}) (drop ${sys("path_rename", 3, 100, 7, 3, 100, 5)})`;
    // In one frame of 16, since a stack holds very many, and the kernel's calls need more room than 16 do.
    const fields = `${STARTED.fields} (func $down (param i32)
      (if (i32.eqz (i32.and (local.get 0) (i32.const 15))) (then ${make}))
      (call $down (i32.add (local.get 0) (i32.const 1))))`;
    const box = await createSandbox({ files: { p: program("(call $down (i32.const 0))", { fields }) } });
    expect((await box.run(["./p"])).stoppedBy).toBe("stack");
    const seen = await box.run(["node", "-p", "require('fs').readdirSync('.').join()"]);
    expect(seen.stdout.trim()).toBe((await box.files.list()).map(({ path }) => path.split("/").pop()).join());
  });
});

describe("a deterministic run", () => {
  const calls = [
    ["clock_time_get", 0, 0, 0],
    ["clock_time_get", 1, 0, 8],
    ["random_get", 16, 16],
    ["clock_time_get", 1, 0, 32],
  ];

  test("repeats its clocks, random bytes and fuel", async () => {
    const [first, second, other] = await Promise.all(
      [0, 0, 1].map((seed) => trace(calls, { deterministic: { seed } })),
    );
    expect([second.memory, second.result.fuelUsed]).toEqual([first.memory, first.result.fuelUsed]);
    expect(first.u64(0)).toBe(BigInt(Date.UTC(2025, 0, 1)) * 1_000_000n);
    // A nanosecond for each unit of fuel: two calls and 16 bytes.
    expect(first.u64(32) - first.u64(8)).toBe(2016n);
    expect(other.u64(16)).not.toBe(first.u64(16));
  });

  test("sleeps in no time", async () => {
    const result = await runModule(program(sleepFor(3_600_000) + started, STARTED), { deterministic: true });
    expect(result).toMatchObject({ ok: true, stdout: "started" });
  });

  test("is not the default", async () => {
    const [first, second] = await Promise.all([trace(calls), trace(calls)]);
    expect(first.u64(16)).not.toBe(second.u64(16));
  });
});

test("more programs than the host has memories for run one after another", async () => {
  const boxes = await Promise.all([1, 2].map(() => createSandbox({ files: { HELLO } })));
  const outputs = new Set();
  await Promise.all(
    boxes.map(async (box) => {
      for (let count = 0; count < 200; count++) outputs.add((await box.run(["./HELLO"])).output);
    }),
  );
  expect([...outputs]).toEqual(["hello\n"]);
});
