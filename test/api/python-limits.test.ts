import { run } from "sandglass";
import { describe, expect, test } from "vitest";
import { capabilities, isWebKit, printed } from "../support/guests.ts";

const MIB = 1 << 20;
const runPy = (code, options) => run({ language: "python", code }, options);

describe("time", () => {
  test.each([
    ["a loop", "while True: pass"],
    ["a loop that catches", "while True:\n try:\n  while True: pass\n except BaseException: pass"],
    ["a built-in's own loop", "import itertools; sum(itertools.repeat(1))"],
    ["a regular expression", "import re; re.match(r'(a+)+$', 'a' * 60 + '!')"],
    ["arithmetic", "10 ** 10 ** 8"],
    ["copies", "a = bytearray(50_000_000)\nwhile True: a[1:] = memoryview(a)[:-1]"],
    [
      "a query",
      "import sqlite3; sqlite3.connect('').execute('with c as (select 1 union all select * from c) select count(*) from c')",
    ],
    ["random bytes", "import os\nwhile True: os.urandom(100_000_000)"],
    ["a long sleep", "import time; time.sleep(1e9)"],
    ["an event loop with nothing to do", "import asyncio; asyncio.run(asyncio.Event().wait())"],
    ["a deadlock", "import threading; lock = threading.Lock(); lock.acquire(); lock.acquire()"],
    ["a thread", "import threading; threading.Thread(target=exec, args=('while True: pass', {})).start()"],
    ["an exit handler", "import atexit; atexit.register(exec, 'while True: pass', {})"],
    ["a finalizer", "class A:\n def __del__(self):\n  while True: pass\na = A()"],
    [
      "bytecode that never polls",
      `from opcode import opmap
f = lambda: 0
exec(f.__code__.replace(co_code=bytes([opmap["RESUME"], 0, opmap["JUMP_BACKWARD_NO_INTERRUPT"], 1])))`,
    ],
  ])("stops %s", async (_name, code) => {
    await runPy("");
    const result = await runPy(`print('started')\n${code}`, { timeoutMs: 500 });
    expect(result).toMatchObject({ stoppedBy: "timeout", exitCode: null, output: "started\n" });
    expect(result.fuelUsed).toBeGreaterThan(0);
  });

  test("stop() ends a spinning run", async () => {
    const running = runPy("print('started')\nwhile True: pass");
    await printed(running, "started");
    expect(await running.stop()).toMatchObject({ stoppedBy: "abort" });
  });
});

describe("memory", () => {
  test.each([
    ["lists", "a = []\nwhile True: a.append([0] * 1000)"],
    ["small objects", "a = None\nwhile True: a = (a, {})"],
    ["one string", "'x' * 10**9"],
    ["a mapping", "import mmap; mmap.mmap(-1, 10**9)"],
    ["frames", "import sys; sys.setrecursionlimit(10**9)\ndef f(): f()\nf()"],
    ["a database", "import sqlite3; sqlite3.connect(':memory:').execute('select randomblob(100000000)')"],
    ["pipes", "import os\nwhile True: os.pipe()"],
  ])("is refused to %s", async (_name, code) => {
    const result = await runPy(code, { memoryBytes: 24 * MIB });
    expect(result).toMatchObject({ ok: false, stoppedBy: "memory" });
    expect(result.peakMemoryBytes).toBeLessThanOrEqual(24 * MIB);
  });

  test("a program can catch a refusal and go on", async () => {
    const code = "try: bytes(10**8)\nexcept MemoryError: print(len(bytes(10**6)))";
    expect(await runPy(code, { memoryBytes: 24 * MIB })).toMatchObject({ ok: true, output: "1000000\n" });
  });

  test("a limit below the interpreter's own needs stops the run", async () => {
    expect(await runPy("print(1)", { memoryBytes: MIB })).toMatchObject({ stoppedBy: "memory", stdout: "" });
  });
});

describe("disk and output", () => {
  test("a full disk is an OSError", async () => {
    const result = await runPy("open('f', 'wb').write(bytes(2**21))", { diskBytes: MIB });
    expect(result).toMatchObject({ exitCode: 1, stoppedBy: "disk", stderr: expect.stringContaining("[Errno 28]") });
  });

  test("too much output cannot be caught", async () => {
    const result = await runPy("while True:\n try: print('abc')\n except BaseException: pass", { maxOutputBytes: 6 });
    expect(result).toMatchObject({ stoppedBy: "output", stdout: "abc\nab", truncated: true });
  });
});

describe("the stack", () => {
  const nest = "x = None\nfor _ in range(100_000): x = [x]\n";
  const unlimited = "import functools, sys; sys.setrecursionlimit(10**6)\n";
  const catching = (setup, call) => `${setup}\ntry: ${call}\nexcept RecursionError: print("caught")`;

  test.each([
    ["a function", "def f(): f()", "f()"],
    ["repr", nest, "repr(x)"],
    ["JSON", "import json", "json.loads('[' * 100_000)"],
    ["pickle", `import pickle\n${nest}`, "pickle.dumps(x)"],
    ["a sort key", `${unlimited}def f(x): sorted([1], key=f)`, "f(1)"],
  ])("an overflow in %s can be caught", async (_name, setup, call) => {
    expect(await runPy(catching(setup, call))).toMatchObject({ ok: true, output: "caught\n" });
  });

  test("a long loop of calls into C uses none of it up", async () => {
    const code = `import json, pickle
def depth(x=None):
    try:
        for count in range(10**6): x = [x]; repr(x)
    except RecursionError: return count
def busy():
    for i in range(20_000):
        [i].count(i), {}.get(i), "a".split(sep=" "), max(i, 1), isinstance(i, (str, (int,))), issubclass(int, (int,))
        json.loads("[[1]]"), pickle.dumps([i]), sorted([(i,), (0,)]), str(i), dict(a=[i]) == {"a": [i]}
    return depth()
print(depth() - busy())`;
    expect((await runPy(code)).output).toBe("0\n");
  });

  test.runIf(capabilities.has("deep-stack") || isWebKit)("a cached function recurses 2,000 deep", async () => {
    const code = `import functools\n${unlimited}@functools.cache\ndef f(n): return n and 1 + f(n - 1)\nprint(f(2000))`;
    expect((await runPy(code)).output).toBe("2000\n");
  });

  test("an overflow in a cached function can be caught", async () => {
    const code = catching(`${unlimited}@functools.cache\ndef f(n): return f(n + 1)`, "f(0)");
    expect(await runPy(code)).toMatchObject({ ok: true, output: "caught\n" });
  });

  test("recursion that CPython does not check ends that run alone", async () => {
    const result = await runPy("x = ()\nfor _ in range(3_000_000): x = (x,)\nhash(x)");
    expect(result).toMatchObject({ stoppedBy: "stack", exitCode: null });
    expect((await runPy("print(1)")).output).toBe("1\n");
  });
});

describe("fuel", () => {
  const work = (count) => `print(sum(i * i for i in range(${count})))`;

  test("stops a run at exactly its limit", async () => {
    expect(await runPy("while True: pass", { fuel: 5e6 })).toMatchObject({ stoppedBy: "fuel", fuelUsed: 5e6 });
  });

  test("is enough when it is what the run used, and not when it is less", async () => {
    const { fuelUsed: fuel } = await runPy(work(1000), { deterministic: true });
    expect(await runPy(work(1000), { deterministic: true, fuel })).toMatchObject({ ok: true, fuelUsed: fuel });
    expect(await runPy(work(1000), { deterministic: true, fuel: fuel - 1 })).toMatchObject({ stoppedBy: "fuel" });
  });

  test("grows in step with the work", async () => {
    const [one, two, three] = await Promise.all([1e5, 2e5, 3e5].map(async (n) => (await runPy(work(n))).fuelUsed));
    expect((three - two) / (two - one)).toBeCloseTo(1, 1);
  });
});

describe("deterministic", () => {
  const code = `import datetime, os, random, time
time.sleep(3600); rows = [bytes(1000) for _ in range(5000)]
print(datetime.datetime.now().isoformat(timespec="minutes"))
print(random.random(), os.urandom(4), time.perf_counter(), {"a", "b", "c"}, object())`;

  test("gives the same output, fuel and memory whatever ran before", async () => {
    const summary = ({ output, fuelUsed, peakMemoryBytes }) => ({ output, fuelUsed, peakMemoryBytes });
    const first = await runPy(code, { deterministic: true });
    await runPy("import sqlite3; a = bytearray(12_000_000)");
    expect(summary(await runPy(code, { deterministic: true }))).toEqual(summary(first));
    expect(first.output).toMatch(/^2025-01-01T01:00\n/);
    expect((await runPy(code, { deterministic: { seed: 1 } })).output).not.toBe(first.output);
  });
});
