import { createSandbox } from "sandglass";
import { describe, expect, onTestFinished, test } from "vitest";
import { keyboard, printed, sleep } from "../support/guests.ts";

async function open(language, options) {
  const box = await createSandbox(options);
  onTestFinished(() => box.destroy());
  const cells = await box.interpreter(language);
  const values = async (...codes) => {
    const results = await Promise.all(codes.map((code) => cells.run(code)));
    return results.map(({ ok, value, stderr }) => (ok ? value : (/^\w*Error\b/m.exec(stderr)?.[0] ?? stderr)));
  };
  return { box, cells, values };
}

const PYTHON = {
  set: "x = 41",
  spin: "print('before')\nwhile True:\n  try:\n    while True: pass\n  except BaseException: pass",
  work: "sum(i for i in range(20000))",
  flood: "while True: print('y' * 99)",
  hog: "a = bytearray(100 << 20)",
  fail: "x += 1\n1 / 0",
  input: "import sys; sys.stdin.read()",
  ask: "print('name?'); input()",
  where: "import os; os.getcwd() + ' ' + os.environ.get('A', 'unset')",
  write: "open('out.txt', 'w').write('hi')",
  read: "open('in.txt').read()",
  secret: "import os; os.environ['KEY']",
  long: "'z' * 1000",
  random: "import random, time; random.random(), time.time()",
  exit: "import os; os._exit(3)",
};
const JAVASCRIPT = {
  set: "let x = 41",
  spin: "console.log('before'); for (;;) try { for (;;); } catch {}",
  work: "for (let i = 0; i < 20000; i++);",
  flood: "for (;;) console.log('y'.repeat(99))",
  hog: "var a = new Uint8Array(100 << 20)",
  fail: "x += 1\nnull.x",
  input: "{ let all = ''; for await (const piece of process.stdin) all += piece; globalThis.all = all } all",
  ask: "console.log('name?'); await readline.promises.createInterface({ input: process.stdin }).question('')",
  where: "process.cwd() + ' ' + (process.env.A ?? 'unset')",
  write: "fs.writeFileSync('out.txt', 'hi')",
  read: "fs.readFileSync('in.txt', 'utf8')",
  secret: "process.env.KEY",
  long: "'z'.repeat(1000)",
  random: "[Math.random(), Date.now()]",
  exit: "process.exit(3)",
};

describe.each([
  ["python", PYTHON],
  ["javascript", JAVASCRIPT],
])("%s cells", (language, code) => {
  test("variables last, also through an error", async () => {
    const { cells, values } = await open(language);
    expect(await values(code.set, "x + 1")).toEqual([null, "42"]);
    const failed = await cells.run(code.fail);
    expect(failed).toMatchObject({ ok: false, exitCode: 1, value: null, stateLost: false, stoppedBy: null });
    expect(failed.stderr).toMatch(/<cell 3>(:2|", line 2)/);
    expect(failed.stderr).not.toMatch(/sandglass/);
    expect(await values("x +", "x")).toEqual(["SyntaxError", "42"]);
  });

  test.each([
    ["timeout", code.spin, { timeoutMs: 150 }],
    ["fuel", code.spin, { fuel: 5e6 }],
    ["output", code.flood, { maxOutputBytes: 1000 }],
  ])("a stop by %s costs the state, and says so", async (stoppedBy, runaway, limits) => {
    const { cells, values } = await open(language);
    await cells.run(code.set);
    const result = await cells.run(runaway, limits);
    expect(result).toMatchObject({
      exitCode: null,
      stoppedBy,
      stateLost: true,
      stdout: expect.stringMatching(/^(before|y)/),
    });
    expect(await cells.run("1 + 1")).toMatchObject({ value: "2", stateLost: false });
    expect((await values("x"))[0]).toMatch(/NameError|ReferenceError/);
  });

  test("each cell has the whole of each limit, and time between cells is free", async () => {
    const { cells } = await open(language, { limits: { timeoutMs: 400 } });
    await cells.run(code.set, { timeoutMs: 30_000 });
    const { fuelUsed } = await cells.run(code.work);
    await sleep(450);
    for (let round = 0; round < 3; round++) {
      const result = await cells.run(code.work, { fuel: Math.ceil(fuelUsed * 1.5) });
      expect(result).toMatchObject({ ok: true, stateLost: false });
      expect(result.fuelUsed).toBeGreaterThan(fuelUsed / 2);
    }
  });

  test("memory refuses a request, and the state stays", async () => {
    const { cells } = await open(language);
    await cells.run(code.set);
    expect(await cells.run(code.hog, { memoryBytes: 50 << 20 })).toMatchObject({
      stoppedBy: "memory",
      stateLost: false,
    });
    expect((await cells.run(code.hog)).ok).toBe(true);
    await expect(cells.run("x", { memoryBytes: 50 << 20 })).rejects.toMatchObject({ code: "unsupported" });
    expect((await cells.run("x")).value).toBe("41");
  });

  test("stdin, cwd and env hold for one cell", async () => {
    const { cells } = await open(language);
    const shown = async (...args) => (await cells.run(...args)).value;
    expect(await shown(code.where, { cwd: "/tmp", env: { A: "1" } })).toBe("'/tmp 1'");
    expect(await shown(code.where)).toBe("'/workspace unset'");
    await expect(cells.run("1", { cwd: "missing" })).rejects.toMatchObject({ code: "file_not_found" });
    expect(await shown(code.ask, { stdin: "first\nunread\n" })).toBe("'first'");
    expect(await shown(code.input, { stdin: "second" })).toBe("'second'");
    expect(await shown(code.input)).toBe("''");
  });

  test("output streams, and input is live", async () => {
    const { cells } = await open(language);
    await cells.run(code.set);
    const { stdin, type } = keyboard();
    const running = cells.run(code.ask, { stdin });
    await printed(running, "name?");
    type("Ada\n");
    expect((await running).value).toBe("'Ada'");
  });

  test("cells share files with runs, the API and other interpreters", async () => {
    const { box, cells } = await open(language, { secrets: { KEY: "hunter2" } });
    const other = await box.interpreter(language);
    await cells.run(code.set);
    expect(Object.keys((await other.run(code.write)).artifacts)).toEqual(["out.txt"]);
    expect((await box.run("python3 -c \"print(open('out.txt').read(), end='!')\" > in.txt")).ok).toBe(true);
    expect(await cells.run(code.read)).toMatchObject({ value: "'hi!'", artifacts: {} });
    expect((await other.run("x")).ok).toBe(false);
    expect((await cells.run(code.secret)).value).toBe("'***'");
    const long = await cells.run(code.long, { maxOutputBytes: 10 });
    expect(long).toMatchObject({ value: "'zzzzzzzzz", truncated: true, stateLost: false });
  });

  test("an exit, a signal and a pause are told as lost state, and a cell that never began loses none", async () => {
    const { box, cells } = await open(language);
    await cells.run(code.set);
    expect(await cells.run("x", { signal: AbortSignal.abort() })).toMatchObject({
      stoppedBy: "abort",
      stateLost: false,
    });
    expect((await cells.run("x")).value).toBe("41");
    expect(await cells.run(code.exit)).toMatchObject({ exitCode: 3, stateLost: true });
    const running = cells.run(code.spin);
    await printed(running, "before");
    expect(await running.stop()).toMatchObject({ stoppedBy: "abort", stateLost: true });
    expect((await cells.run(code.set)).stateLost).toBe(false);
    await box.pause();
    expect(await cells.run("1")).toMatchObject({ value: "1", stateLost: true });
    await cells.close();
    await expect(cells.run("1")).rejects.toMatchObject({ code: "closed" });
  });

  test("deterministic cells repeat, and a later cell cannot change that", async () => {
    const seen = [];
    for (const { cells } of [await open(language), await open(language)]) {
      await cells.run(code.set, { deterministic: true });
      const { value, fuelUsed } = await cells.run(code.random, { deterministic: true });
      seen.push([value, fuelUsed]);
      await expect(cells.run("1", { deterministic: false })).rejects.toMatchObject({ code: "unsupported" });
    }
    expect(seen[0]).toEqual(seen[1]);
  });
});

test("Python's cells are a notebook's", async () => {
  const { values, cells } = await open("python", { files: { "mine.py": "n = 7", "json.py": "own = True" } });
  expect(
    await values(
      "",
      "None",
      "'é' + \"\\0\"",
      "_ * 2",
      "import mine, json\ndef f():\n    return mine.n\n\nf(), json.own, __name__",
      "import asyncio\ntask = asyncio.ensure_future(asyncio.sleep(0.01, 'late')) if await asyncio.sleep(0, True) else 0",
      "await task",
      "asyncio.run(asyncio.sleep(0, 5))",
      "import threading, time\nout = []\nt = threading.Thread(target=lambda: (time.sleep(0.01), out.append(1))); t.start()",
      "t.join(); out",
      "class Bad:\n    def __repr__(self): raise ValueError\nBad()",
      "def down(): down()\ndown()",
    ),
  ).toEqual([
    null,
    null,
    "'é\\x00'",
    "'é\\x00é\\x00'",
    "(7, True, '__main__')",
    null,
    "'late'",
    "5",
    null,
    "[1]",
    "ValueError",
    "RecursionError",
  ]);
  expect(await cells.run("print('a', end=''); raise SystemExit(4)")).toMatchObject({
    stdout: "a",
    exitCode: 4,
    stateLost: false,
  });
});

test("JavaScript's cells can declare a name again, import and await", async () => {
  const { values } = await open("javascript", { files: { "mine.mjs": "export default 1; export const two = 2" } });
  const steps = [
    ["const a = 1; function read() { return a }", null],
    ["const a = 2; read()", "2"],
    ["a = 3", "TypeError"],
    ["const a = missing()", "ReferenceError"],
    ["a", "2"],
    ["let fresh = missing()", "ReferenceError"],
    ["fresh = 5", "5"],
    ["const once = 1; once++", "TypeError"],
    ["early; let early = 1", "ReferenceError"],
    ["'use strict'; const { q, r = 2 } = { q: 1 }, [s] = [3]; q + r + s", "6"],
    ["const read = () => 'new'; class K {}", null],
    ["class K { static v = read() }\nK.v", "'new'"],
    ["var a = 9; function K() {}; [a, typeof K]", "[ 9, 'function' ]"],
    ["let a; class K {}\n[a, K.name]", "[ undefined, 'K' ]"],
    ["{ a: 1, b: new Map([[1, 2]]) }", "{ a: 1, b: Map(1) { 1 => 2 } }"],
    ["console.log()", "undefined"],
    ["import one, {\n two as b } from './mine.mjs'\nimport * as p from 'node:path'\nexport const c = one + b", null],
    ["const crypto = require('node:crypto'); [c, p.sep, await Promise.resolve(4)]", "[ 3, '/', 4 ]"],
    ["await Promise.reject(new RangeError('no'))", "RangeError"],
    ["Promise.reject(new URIError('unheard')); 1", "URIError"],
    ["await new Promise(() => {})", expect.stringContaining("nothing can settle")],
    ["let ticks = 0; setInterval(() => ticks++, 1); fs.promises.readFile('mine.mjs').then(() => (a = 'read')); 0", "0"],
    ["await new Promise((done) => setTimeout(done, 20)); [a, ticks > 0]", "[ 'read', true ]"],
  ];
  expect(await values(...steps.map(([code]) => code))).toEqual(steps.map(([, value]) => value));
});

test("TypeScript's cells keep their imports, and point at their own lines", async () => {
  const { values, cells } = await open("ts");
  expect(
    await values(
      "import { join } from 'node:path'; interface P { x: number }\nconst p: P = { x: 1 }; enum E { A, B }",
      "[join('a', 'b'), p.x as number, E.B]",
      "let x: = 1",
    ),
  ).toEqual([null, "[ 'a/b', 1, 1 ]", "SyntaxError"]);
  expect((await cells.run("type T = 1\n\n(null as any).x")).stderr).toContain("<cell 4>:3");
});

test("an interpreter is for three languages, and ends with its sandbox", async () => {
  const { box, cells } = await open("python");
  await expect(box.interpreter("bash")).rejects.toMatchObject({ code: "invalid_argument" });
  await expect(cells.run(1)).rejects.toMatchObject({ code: "invalid_argument" });
  await cells.run("1");
  await box.close();
  await expect(cells.run("1")).rejects.toMatchObject({ code: "closed" });
});
