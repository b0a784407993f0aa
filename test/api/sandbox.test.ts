import { configure, createSandbox } from "sandglass";
import { afterEach, describe, expect, test } from "vitest";
import { isBrowser, js, keyboard, printed, runJs } from "../support/guests.ts";

describe("no state passes from one run to the next", () => {
  const probe = `console.log(JSON.stringify([typeof leak, [].leak, Math.max(1, 2), process.env.LEAK, require('fs').leak, process.cwd(),
    process.umask(), process.listenerCount('exit'), Object.keys(require.cache).length, Error.stackTraceLimit, require('fs').openSync('/dev/null')]));
    console.count()`;
  const pollute = `leak = Array.prototype.leak = require('fs').leak = process.env.LEAK = 1; Math.max = () => 0; process.chdir('/tmp');
    process.umask(0); process.on('exit', () => {}); Error.stackTraceLimit = 1; require('fs').openSync('/dev/null'); console.count();
    console.group(); setTimeout(() => console.log('late'), 20); Promise.resolve().then(() => console.log('job'));`;

  test.each([
    ["exits", "process.exit()", {}],
    ["throws", "throw 1", {}],
    ["is stopped", "for (;;);", { timeoutMs: 100 }],
    ["runs out of memory", "const a = []; for (;;) a.push({})", { memoryBytes: 4 << 20 }],
    ["overflows its stack", "(function f() { f() })()", {}],
  ])("when the first %s", async (_name, ending, limits) => {
    const box = await createSandbox();
    const before = await box.run(js(probe), { deterministic: true });
    await box.run(js(pollute + ending), limits);
    const after = await box.run(js(probe), { deterministic: true });
    expect(before.ok).toBe(true);
    expect(after).toMatchObject({
      output: before.output,
      fuelUsed: before.fuelUsed,
      peakMemoryBytes: before.peakMemoryBytes,
    });
  });

  test("Math.random is seeded anew", async () => {
    const outputs = [];
    for (let count = 0; count < 4; count++) outputs.push((await runJs("console.log(Math.random())")).stdout);
    expect(new Set(outputs).size).toBe(4);
  });

  test("sandboxes do not see each other's files", async () => {
    await runJs("require('fs').writeFileSync('/tmp/secret', '1')");
    expect((await runJs("console.log(require('fs').readdirSync('/tmp'))")).stdout).toBe("[]\n");
  });
});

describe("a sandbox", () => {
  test("keeps files in step through runs, writes, forks and restores", async () => {
    const append = (letter) =>
      js(
        `const fs = require('fs'); fs.appendFileSync('log', '${letter}'); process.stdout.write(fs.readFileSync('log'))`,
      );
    const box = await createSandbox({ files: { log: "0" } });
    await box.run(append("a"));
    const saved = await box.export();
    const forks = await Promise.all(Array.from({ length: 20 }, () => box.fork()));
    await box.files.write("log", "1");
    const results = await Promise.all(forks.map((fork, index) => fork.run(append(index))));
    expect(results.map(({ stdout }) => stdout)).toEqual(forks.map((_fork, index) => `0a${index}`));
    expect((await box.run(append("b"))).stdout).toBe("1b");
    await box.restore(saved);
    expect((await box.run(append("c"))).stdout).toBe("0ac");
    await box.destroy();
    expect((await forks[0].run(append("d"))).stdout).toBe("0a0d");
  });

  test("loses no write among overlapping runs and the page", async () => {
    const box = await createSandbox();
    const writer = js(
      "(async () => { for (let i = 0; i < 20; i++) { require('fs').appendFileSync('log', 'x'); await new Promise(r => setTimeout(r, 1)); } })()",
    );
    const runs = Array.from({ length: 4 }, () => box.run(writer));
    for (let index = 0; index < 20; index++) await box.files.write(`page${index}`, "p");
    await Promise.all(runs);
    expect(await box.files.read("log")).toBe("x".repeat(80));
    expect(await box.files.list()).toHaveLength(21);
  });

  test("lets one run wait for another", async () => {
    const box = await createSandbox();
    const waiter = box.run(js("const t = setInterval(() => require('fs').existsSync('flag') && clearInterval(t), 5)"));
    const setter = await box.run(js("require('fs').writeFileSync('flag', '')"));
    expect([Object.keys(setter.artifacts), Object.keys((await waiter).artifacts)]).toEqual([["flag"], []]);
  });

  test("gives its limits to each run, unless the run has its own", async () => {
    const box = await createSandbox({ limits: { maxOutputBytes: 2 } });
    expect((await box.run(js("console.log(1234)"))).stdout).toBe("12");
    expect((await box.run(js("console.log(1234)"), { maxOutputBytes: 9 })).stdout).toBe("1234\n");
  });

  test("stops its runs when it closes, and then refuses every call", async () => {
    const box = await createSandbox();
    const running = box.run(
      js("require('fs').writeFileSync('f', '1'); console.log('ready'); setInterval(() => {}, 50)"),
    );
    await printed(running, "ready");
    await box[Symbol.asyncDispose ?? Symbol.for("Symbol.asyncDispose")]();
    expect(await running).toMatchObject({ stoppedBy: "abort", artifacts: { f: Uint8Array.of(49) } });
    expect(box.state).toBe("closed");
    for (const call of [
      () => box.run(js("")),
      () => box.fork(),
      () => box.export(),
      () => box.files.read("f"),
      () => box.files.write("f", ""),
    ]) {
      await expect(call()).rejects.toMatchObject({ code: "closed" });
    }
    await box.close();
  });

  test("stops its runs to restore", async () => {
    const box = await createSandbox({ files: { a: "1" } });
    const saved = await box.export();
    const running = box.run(
      js("setInterval(() => { require('fs').appendFileSync('a', 'x'); console.log('ready'); }, 1)"),
    );
    await printed(running, "ready");
    await box.restore(saved);
    expect([(await running).stoppedBy, await box.files.read("a")]).toEqual(["abort", "1"]);
  });
});

describe("the pool", () => {
  afterEach(() => configure({ workers: 2 }));

  test("gives each of many runs its own answer", async () => {
    const results = await Promise.all(Array.from({ length: 100 }, (_, index) => runJs(`console.log(${index} ** 2)`)));
    expect(results.map(({ stdout }) => stdout)).toEqual(results.map((_result, index) => `${index ** 2}\n`));
  });

  test("does not count time in the queue", async () => {
    configure({ workers: 1 });
    const busy = "for (const end = Date.now() + 150; Date.now() < end; );";
    const results = await Promise.all(Array.from({ length: 20 }, () => runJs(busy, { timeoutMs: 1500 })));
    expect(results.filter(({ ok }) => !ok)).toEqual([]);
  });

  test("cannot be reconfigured under a run", async () => {
    const { stdin, end } = keyboard();
    const running = runJs("console.log('ready'); process.stdin.resume()", { stdin });
    await printed(running, "ready");
    expect(() => configure({ workers: 5 })).toThrow(/while something is running/);
    end();
    expect((await running).ok).toBe(true);
  });

  test("a worker that hangs fails only its own runs, and is replaced", async () => {
    const { stdin, type, end } = keyboard();
    const bystander = runJs("console.log('ready'); process.stdin.pipe(process.stdout)", { stdin });
    await printed(bystander, "ready");
    // The compiler backtracks on this for ever, in the host's engine, where no fuel is counted.
    const slow = `${"(a = ".repeat(40)}1${") => 1".repeat(40)}`;
    const box = await createSandbox({ files: { "slow.ts": slow } });
    const hung = await box.run(
      js("require('fs').writeFileSync('f', '1'); console.log('before'); require('./slow.ts')"),
      { timeoutMs: 300 },
    );
    expect(hung).toMatchObject({ stoppedBy: "timeout", stdout: "before\n" });
    type("alive");
    end();
    expect((await bystander).stdout).toBe("ready\nalive");
    expect((await box.run(["node", "-p", "fs.readFileSync('f', 'utf8')"])).stdout).toBe("1\n");
  });

  test.runIf(isBrowser)("recovers when the page removes the frame", async () => {
    const box = await createSandbox();
    const running = box.run(js("console.log('ready'); setInterval(() => {}, 50)"));
    await printed(running, "ready");
    document.querySelector("iframe[title=Sandglass]").remove();
    await box.files.write("during", "kept");
    expect(await running).toMatchObject({ stoppedBy: "crash", stdout: "ready\n" });
    expect((await box.run(["node", "-p", "fs.readFileSync('during', 'utf8')"])).stdout).toBe("kept\n");
  });

  test("refuses bad settings", () => {
    for (const options of [{ workers: 0 }, { isolation: "none" }, { assetsUrl: 1 }, { asset: "" }, null]) {
      expect(() => configure(options)).toThrow(expect.objectContaining({ code: "invalid_argument" }));
    }
  });
});
