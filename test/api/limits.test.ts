import { createSandbox } from "sandglass";
import { describe, expect, test } from "vitest";
import { capabilities, isWebKit, js, printed, runJs } from "../support/guests.ts";

const MIB = 1 << 20;

describe("time", () => {
  test.each([
    ["a loop", "for (;;);"],
    ["a loop that catches", "for (;;) try { for (;;); } catch {} finally { continue; }"],
    ["promise jobs", "(function poll() { Promise.resolve().then(poll); })()"],
    ["ticks", "(function poll() { process.nextTick(poll); })()"],
    ["immediates", "(function poll() { setImmediate(poll); })()"],
    ["an interval", "setInterval(() => {}, 1)"],
    ["a long sleep", "setTimeout(() => {}, 1e9)"],
    ["a regular expression", "/^(\\w+\\s?)*$/.test('a'.repeat(60) + '!')"],
    ["a search in a string", "'a'.repeat(2e7).indexOf('a'.repeat(1e5) + 'b')"],
    ["BigInt arithmetic", "for (;;) (7n ** 300000n).toString()"],
    ["a built-in's own loop", "Array.prototype.indexOf.call({ length: 2 ** 50 }, 1)"],
    ["a long stretch with no call or jump", "let x = 0; eval('for (;;) {' + 'x = x + 1 & 255;'.repeat(2e4) + '}')"],
    ["a long chain of prototypes", "let o = {}; for (let i = 0; i < 1e5; i++) o = Object.create(o); for (;;) o.x;"],
    ["copies", "const a = new Uint8Array(5e7); for (;;) a.copyWithin(1, 0)"],
    ["a vm context", "require('vm').runInNewContext('for (;;);')"],
    ["an exit handler", "process.on('exit', () => { for (;;); })"],
    [
      "an error's getter",
      "throw { get stack() { for (;;); }, [Symbol.for('nodejs.util.inspect.custom')]() { for (;;); } }",
    ],
    ["key derivation", "require('crypto').pbkdf2Sync('a', 'b', 2e9, 32, 'sha256')"],
    ["compression", "const a = require('crypto').randomBytes(2e7); for (;;) require('zlib').gzipSync(a)"],
    ["Intl", "for (let i = 0; ; i++) i.toLocaleString('de', { minimumFractionDigits: i % 20 })"],
  ])("stops %s", async (_name, code) => {
    const box = await createSandbox();
    // It shares the worker, so it would crash if that had to be terminated.
    const witness = box.run(js("setInterval(() => {}, 50)"));
    const result = await box.run(js(`console.log('started'); ${code}`), { timeoutMs: 200 });
    expect((await witness.stop()).stoppedBy).toBe("abort");
    expect(result).toMatchObject({
      stoppedBy: "timeout",
      timedOut: true,
      exitCode: null,
      ok: false,
      stdout: "started\n",
    });
    expect(result.durationMs).toBeGreaterThanOrEqual(200);
  });
});

describe("memory", () => {
  test("--max-old-space-size lowers the limit, and cannot raise it", async () => {
    const fill = `const kept = []; try { for (;;) kept.push(new Uint8Array(${MIB})); } catch {}
      const count = kept.length; kept.length = 0; console.log(count);`;
    const withSize = (size) =>
      runJs(fill, { memoryBytes: 64 * MIB, env: { NODE_OPTIONS: `--max-old-space-size=${size}` } });
    const [lowered, raised] = [Number((await withSize(20)).stdout), Number((await withSize(4096)).stdout)];
    expect(lowered).toBeGreaterThan(10);
    expect(lowered).toBeLessThan(20);
    expect(raised).toBeGreaterThan(50);
    expect(raised).toBeLessThan(64);
    expect(await withSize("lots")).toMatchObject({ exitCode: 9, stderr: expect.stringContaining("invalid value") });
  });

  test("Brotli refuses a window that it cannot keep within", async () => {
    const { stdout } = await runJs(`const zlib = require("zlib");
      const withWindow = (bits) => zlib.brotliCompressSync("text", { params: { [zlib.constants.BROTLI_PARAM_LGWIN]: bits } });
      console.log(String(zlib.brotliDecompressSync(withWindow(22))));
      try { withWindow(10); } catch (error) { console.log(error.code); }`);
    expect(stdout).toBe("text\nERR_NOT_PROVIDED\n");
  });

  test.each([
    ["arrays", "const a = []; for (;;) a.push(new Array(1000).fill(0));"],
    ["typed arrays", "const a = []; for (;;) a.push(new Uint8Array(1 << 20));"],
    ["small objects in a global", "globalThis.list = null; for (;;) list = { list };"],
    ["strings", "const a = []; for (let i = 0; ; i++) a.push('x'.repeat(1e4) + i);"],
    [
      "an async function",
      "globalThis.a = []; (async () => { for (;;) { a.push(new Array(99).fill(0)); await 0; } })()",
    ],
    ["a module", "const a = []; await 0; for (;;) a.push({ a: [1, 2, 3] });"],
    ["timers", "for (;;) setTimeout(() => {}, 1e6);"],
    [
      "one huge string on its way out",
      "let s = 'x'.repeat(999); for (let i = 0; i < 19; i++) s += s; process.stdout.write(s);",
    ],
  ])("is refused to %s", async (_name, code) => {
    const result = await runJs(code, { memoryBytes: 16 * MIB });
    expect(result).toMatchObject({ ok: false, stoppedBy: "memory" });
    expect(result.peakMemoryBytes).toBeLessThanOrEqual(16 * MIB);
  });

  test("a guest can catch a refusal and go on", async () => {
    const code =
      "try { new ArrayBuffer(1e8); } catch (e) { console.log(e.name); } console.log(new ArrayBuffer(1e6).byteLength)";
    expect(await runJs(code, { memoryBytes: 16 * MIB })).toMatchObject({
      ok: true,
      stoppedBy: null,
      stdout: "RangeError\n1000000\n",
    });
  });

  test("garbage in cycles is collected before the limit", async () => {
    const code =
      "const keep = new Uint8Array(24e6); for (let i = 0; i < 500; i++) { const a = { big: new Uint8Array(1e6) }; a.self = a; }";
    expect((await runJs(code, { memoryBytes: 32 * MIB })).ok).toBe(true);
  });

  test("the peak follows what was allocated, whatever ran before", async () => {
    const large = await runJs("new Uint8Array(40 << 20)");
    const small = await runJs("");
    expect(large.peakMemoryBytes - small.peakMemoryBytes).toBeGreaterThan(39 * MIB);
    expect(large.peakMemoryBytes - small.peakMemoryBytes).toBeLessThan(41 * MIB);
  });

  test("a limit too small for the runtime says so", async () => {
    expect(await runJs("console.log(1)", { memoryBytes: 1000 })).toMatchObject({ stoppedBy: "memory", stdout: "" });
  });
});

describe("output", () => {
  test("stops at the limit, over both streams, and keeps what fits", async () => {
    const result = await runJs("try { for (;;) { console.log('abc'); console.error('de'); } } catch {}", {
      maxOutputBytes: 16,
    });
    expect(result).toMatchObject({ stoppedBy: "output", truncated: true, output: "abc\nde\nabc\nde\nab" });
  });

  test("may be exactly the limit", async () => {
    expect(await runJs("console.log('abc')", { maxOutputBytes: 4 })).toMatchObject({ ok: true, truncated: false });
  });

  test("leaves out a character that the limit cut", async () => {
    expect((await runJs("console.log('a🙂')", { maxOutputBytes: 3 })).stdout).toBe("a");
  });
});

describe("disk", () => {
  const fill = (size) => `for (let i = 0; ; i++) require('fs').writeFileSync('/tmp/f' + i, 'x'.repeat(${size}))`;

  test.each([
    ["bytes", fill(1000), { diskBytes: 10_000 }],
    ["files", fill(0), { maxFiles: 50 }],
    ["a sparse file", "const fs = require('fs'); fs.writeSync(fs.openSync('f', 'w'), 'x', 2 ** 40)", {}],
  ])("refuses too many %s", async (_name, code, limits) => {
    expect(await runJs(code, limits)).toMatchObject({
      exitCode: 1,
      stoppedBy: "disk",
      stderr: expect.stringContaining("ENOSPC"),
    });
  });

  test("a guest that rewrites a large file again and again loses nothing", async () => {
    const code = "for (let i = 1; i <= 30; i++) require('fs').writeFileSync('f', Buffer.alloc(1e7, i))";
    const { ok, artifacts } = await runJs(code);
    expect([ok, artifacts.f.length, new Set(artifacts.f.subarray(-1000))]).toEqual([true, 1e7, new Set([30])]);
  });

  test("a guest can make room and go on", async () => {
    const code = `const fs = require('fs'); try { ${fill(1000)} } catch {} fs.rmSync('/tmp/f0'); fs.writeFileSync('ok', 'x')`;
    expect(await runJs(code, { diskBytes: 10_000 })).toMatchObject({ ok: true, stoppedBy: null });
  });
});

describe("fuel", () => {
  const work = (count) => `let sum = 0; for (let i = 0; i < ${count}; i++) sum += String(i).length; console.log(sum)`;

  test("grows with the work", async () => {
    const [none, some, more] = await Promise.all(
      [0, 1e4, 1e5].map(async (count) => (await runJs(work(count))).fuelUsed),
    );
    expect((more - none) / (some - none)).toBeGreaterThan(9);
    expect((more - none) / (some - none)).toBeLessThan(12);
  });

  test("exactly enough passes, and one unit less does not", async () => {
    const { fuelUsed } = await runJs(work(1e4), { deterministic: true });
    expect(await runJs(work(1e4), { deterministic: true, fuel: fuelUsed })).toMatchObject({ ok: true, fuelUsed });
    expect(await runJs(work(1e4), { deterministic: true, fuel: fuelUsed - 1 })).toMatchObject({
      stoppedBy: "fuel",
      exitCode: null,
      fuelUsed: fuelUsed - 1,
    });
  });

  test("stops a guest at the same place each time, and cannot be caught", async () => {
    const code = "for (let i = 0; ; i++) try { console.log(i); } catch {}";
    const [first, second] = await Promise.all([1, 2].map(() => runJs(code, { fuel: 5e6, deterministic: true })));
    expect(first.stoppedBy).toBe("fuel");
    expect(second.stdout).toBe(first.stdout);
    expect(first.stdout).toContain("\n10\n");
  });
});

describe("a deterministic run", () => {
  const code = `import { randomUUID } from 'crypto'; import fs from 'fs';
    const start = Date.now(); await new Promise((resolve) => setTimeout(resolve, 3_600_000));
    for (const end = performance.now() + 5; performance.now() < end; );
    fs.writeFileSync('f', '');
    console.log(new Date(start).toISOString().slice(0, 19), Math.round((Date.now() - start) / 1000), fs.statSync('f').mtime.getFullYear());
    console.log(Math.random(), randomUUID(), performance.now(), process.hrtime.bigint());`;

  test("sleeps in no time, and repeats to the last unit of fuel", async () => {
    const [first, second] = await Promise.all([1, 2].map(() => runJs(code, { deterministic: true })));
    expect(first.stdout).toMatch(/^2025-01-01T00:00:00 3600 2025\n/);
    expect(second).toMatchObject({ stdout: first.stdout, fuelUsed: first.fuelUsed });
  });

  test("takes a seed and a time", async () => {
    const outputs = await Promise.all(
      [1, 2].map(async (seed) => (await runJs(code, { deterministic: { seed, now: 0 } })).stdout),
    );
    expect(outputs[0]).toMatch(/^1970-01-01T00:00:00 3600 1970\n/);
    expect(outputs[0].split("\n")[1].split(" ")[0]).not.toBe(outputs[1].split("\n")[1].split(" ")[0]);
  });
});

describe("the stack", () => {
  test("plain recursion goes deep, and then throws a RangeError", async () => {
    const { stdout } = await runJs(
      "let depth = 0; function f() { depth++; f(); } try { f(); } catch (e) { console.log(depth, e.name); }",
    );
    const [depth, name] = stdout.trim().split(" ");
    expect(name).toBe("RangeError");
    expect(Number(depth)).toBeGreaterThan(capabilities.has("deep-stack") ? 10_000 : isWebKit ? 5000 : 400);
  });

  test("files stay sound when they are written all the way down", async () => {
    const box = await createSandbox();
    const code = "let n = 0; (function f() { require('fs').appendFileSync('log', 'x'); [++n].map(f); })()";
    expect((await box.run(js(code))).ok).toBe(false);
    const { stdout } = await box.run(["node", "-p", "fs.readFileSync('log', 'utf8')"]);
    expect(stdout).toMatch(/^x{100,}\n$/);
    expect(`${await box.files.read("log")}\n`).toBe(stdout);
  });

  test.each([
    ["JSON", "let o = {}; for (let i = 0; i < 1e5; i++) o = { o }; JSON.stringify(o)"],
    ["the parser", "eval('['.repeat(1e6))"],
    ["toString", "class P { toString() { return 'P' + this; } } String(new P())"],
    ["proxies", "let p = {}; for (let i = 0; i < 3e5; i++) p = new Proxy(p, {}); p.x"],
    ["a regular expression", "new RegExp('('.repeat(1e6))"],
  ])("an overflow in %s ends that run alone", async (_name, code) => {
    const box = await createSandbox();
    const result = await box.run(js(code));
    expect(
      result.stoppedBy === "stack" || (result.exitCode === 1 && /RangeError|SyntaxError/.test(result.stderr)),
    ).toBe(true);
    expect((await box.run(js("console.log('next')"))).stdout).toBe("next\n");
  });
});

test.runIf(capabilities.has("suspend"))("a spinning guest does not hold up another on its worker", async () => {
  const box = await createSandbox();
  const spinner = box.run(js("console.log('ready'); for (;;);"));
  await printed(spinner, "ready");
  expect((await box.run(js("console.log('through')"))).stdout).toBe("through\n");
  expect((await spinner.stop()).stoppedBy).toBe("abort");
});
