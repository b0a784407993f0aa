import * as sandglass from "sandglass";
import { createSandbox, preload, run, SandboxError } from "sandglass";
import { describe, expect, test } from "vitest";
import { js, keyboard, printed, runJs, sleep } from "../support/guests.ts";

const text = (bytes) => new TextDecoder().decode(bytes);

test("the package exports what works, and nothing else", () => {
  expect(Object.keys(sandglass).sort()).toEqual([
    "SandboxError",
    "configure",
    "createSandbox",
    "listSandboxes",
    "localStore",
    "memoryStore",
    "packageHosts",
    "preload",
    "reapSandboxes",
    "run",
  ]);
});

test("preload reports progress up to the total", async () => {
  const reports = [];
  await preload(["JS", "typescript"], (loaded, total) => reports.push([loaded, total]));
  const [loaded, total] = reports.at(-1);
  expect(loaded).toBe(total);
  expect(total).toBeGreaterThan(100_000);
  expect(reports.map(([bytes]) => bytes)).toEqual(reports.map(([bytes]) => bytes).sort((a, b) => a - b));
});

describe("a result", () => {
  test("has both streams, apart and in order", async () => {
    const result = await runJs("console.log('a'); console.error('b'); console.log('c'); process.exitCode = 3");
    expect(result).toMatchObject({ ok: false, exitCode: 3, stoppedBy: null, timedOut: false, truncated: false });
    expect(result).toMatchObject({ stdout: "a\nc\n", stderr: "b\n", output: "a\nb\nc\n", artifacts: {} });
    expect(Math.min(result.fuelUsed, result.peakMemoryBytes)).toBeGreaterThan(0);
  });

  test("keeps NULs, a byte order mark and a character that is split between writes", async () => {
    const { stdout } = await runJs(`const bytes = Buffer.from("\\ufeffa\\0é🙂");
      for (const byte of bytes) { process.stdout.write(Uint8Array.of(byte)); process.stderr.write("."); }`);
    expect(stdout).toBe("\ufeffa\0é🙂");
  });

  test("says when a program is not found", async () => {
    expect(await run(["nope", "x"])).toMatchObject({ exitCode: 127, stderr: "nope: command not found\n" });
  });
});

describe("streamed output", () => {
  test("arrives while the guest is still spinning", async () => {
    const running = runJs("console.log('started'); for (;;);");
    await printed(running, "started");
    expect(await running.stop()).toMatchObject({ stdout: "started\n", stoppedBy: "abort", exitCode: null, ok: false });
  });

  test("is replayed whole to a late reader, with its bytes", async () => {
    const running = runJs("process.stdout.write(Uint8Array.of(255, 10)); console.error('é')");
    await running;
    const chunks = [];
    for await (const { stream, text, bytes } of running) chunks.push([stream, text, [...bytes]]);
    expect(chunks).toEqual([
      ["stdout", "\ufffd\n", [255, 10]],
      ["stderr", "é\n", [195, 169, 10]],
    ]);
  });

  test("never tells of a file before the file is there", async () => {
    const box = await createSandbox();
    const running = box.run(
      js("for (let i = 0; i < 300; i++) { require('fs').writeFileSync('f' + i, 'x'); console.log(i); }"),
    );
    for await (const chunk of running)
      expect(await box.files.exists(`f${chunk.text.trim().split("\n").at(-1)}`)).toBe(true);
    expect((await running).stdout).toContain("299");
  });
});

describe("stopping", () => {
  test.each([
    ["spinning", "for (;;) try { for (;;); } catch {} finally { continue; }"],
    ["sleeping", "setTimeout(() => {}, 1e8)"],
    ["inside a built-in", "/^(a+)+$/.test('a'.repeat(99) + '!')"],
  ])("a guest that is %s keeps its output and files", async (_name, code) => {
    const box = await createSandbox();
    const running = box.run(js(`require('fs').writeFileSync('kept.txt', 'yes'); console.log('ready'); ${code}`));
    await printed(running, "ready");
    const result = await running.stop();
    expect(result).toMatchObject({ stoppedBy: "abort", stdout: "ready\n" });
    expect(text(result.artifacts["kept.txt"])).toBe("yes");
    expect((await box.run(["node", "-p", "fs.readFileSync('kept.txt', 'utf8')"])).stdout).toBe("yes\n");
  });

  test("a signal stops the run", async () => {
    const controller = new AbortController();
    const running = runJs("console.log('ready'); setInterval(() => {}, 10)", { signal: controller.signal });
    await printed(running, "ready");
    controller.abort();
    expect((await running).stoppedBy).toBe("abort");
  });

  test("a signal that is already aborted runs nothing", async () => {
    expect(await runJs("console.log(1)", { signal: AbortSignal.abort() })).toMatchObject({
      stoppedBy: "abort",
      stdout: "",
    });
  });

  test("stop after the end changes nothing", async () => {
    const running = runJs("console.log(1)");
    expect(await running.then(() => running.stop())).toMatchObject({ ok: true, stdout: "1\n" });
  });
});

describe("stdin", () => {
  const echo = "process.stdout.write(require('fs').readFileSync(0).toString('hex'))";

  test("is empty unless given, and may be text or bytes", async () => {
    const results = await Promise.all([undefined, "é", Uint8Array.of(0, 255)].map((stdin) => runJs(echo, { stdin })));
    expect(results.map(({ stdout }) => stdout)).toEqual(["", "c3a9", "00ff"]);
  });

  test("live input answers prompts, and waiting for it is off the clock", async () => {
    const { stdin, type } = keyboard();
    const code = `const rl = require('readline/promises').createInterface({ input: process.stdin, output: process.stdout });
      (async () => { const a = await rl.question('a? '), b = await rl.question('b? '); console.log(a * b); rl.close(); })()`;
    const running = runJs(code, { stdin, timeoutMs: 1500 });
    await printed(running, "a? ");
    await sleep(3000);
    type("6\n");
    await printed(running, "b? ");
    type("7\n");
    expect(await running).toMatchObject({ ok: true, stdout: "a? b? 42\n" });
  });

  test("timers run while input is awaited", async () => {
    const { stdin, end } = keyboard();
    const running = runJs(
      "process.stdin.on('end', () => console.log('end')).resume(); setTimeout(console.log, 20, 'tick')",
      { stdin },
    );
    await printed(running, "tick");
    end();
    expect((await running).stdout).toBe("tick\nend\n");
  });

  test("a blocking read waits for live input, or says why it cannot", async () => {
    async function* stdin() {
      await sleep(30);
      yield "\ud83d";
      yield "\ude42";
      yield Uint8Array.of(1);
    }
    const result = await runJs(echo, { stdin: stdin() });
    expect(result.stdout).toBe("f09f998201");
  });

  test("is read only on demand, and closed at the end", async () => {
    const events = [];
    async function* stdin() {
      try {
        for (let line = 0; line < 1000; line++) yield `${events.push("read")}\n`;
      } finally {
        events.push("closed");
      }
    }
    await runJs("console.log('no input')", { stdin: stdin() });
    expect(events).toEqual([]);
    await runJs("process.stdin.once('data', () => process.exit())", { stdin: stdin() });
    await expect.poll(() => events).toEqual(["read", "closed"]);
  });

  test("an iterable that fails is the caller's error", async () => {
    const stdin = { [Symbol.asyncIterator]: () => ({ next: () => Promise.reject(new Error("unplugged")) }) };
    await expect(runJs("process.stdin.resume()", { stdin })).rejects.toMatchObject({
      code: "invalid_argument",
      message: "stdin failed: unplugged",
    });
  });
});

describe("a snippet", () => {
  test("replaces nothing, and is in no listing or artifact", async () => {
    const box = await createSandbox({ files: { "src/main.js": "mine" } });
    const code =
      "const fs = require('fs'); console.log(__filename, fs.readFileSync(__filename, 'utf8').slice(0, 5), fs.readdirSync('..'))";
    expect(await box.run(js(code), { cwd: "src" })).toMatchObject({
      stdout: "/workspace/src/main.js const [ 'src' ]\n",
      artifacts: {},
    });
    expect((await box.run(js("console.log(require('fs').readdirSync('.'))"))).stdout).toBe("[ 'src' ]\n");
    expect(await box.files.read("src/main.js")).toBe("mine");
  });

  test("in Python is listed, and so can be imported, moved and removed", async () => {
    const python = (code) => ({ language: "python", code: `import os\n${code}` });
    const imports = "if __name__ == '__main__': import main; print(os.listdir(), main.__name__)";
    expect(await run(python(imports))).toMatchObject({ stdout: "['main.py'] main\n", artifacts: {} });
    expect((await run(python("for f in os.listdir(): os.remove(f)\nprint(os.listdir())"))).stdout).toBe("[]\n");
    expect(Object.keys((await run(python("os.rename(__file__, 'kept.py')"))).artifacts)).toEqual(["kept.py"]);
  });

  test("can be opened by its children, unless the sandbox has a file of that name", async () => {
    const snippet = { language: "bash", code: "cat main.sh" };
    expect((await run(snippet)).stdout).toBe("cat main.sh");
    expect((await run(snippet, { files: { "main.sh": "mine" } })).stdout).toBe("mine");
  });

  test.each(["js", "Node", "JavaScript", "ts", "TypeScript"])("may be in %s", async (language) => {
    expect((await run({ language, code: "console.log(1)" })).stdout).toBe("1\n");
  });
});

describe("artifacts", () => {
  test("are the files under /workspace that the run added or changed", async () => {
    const files = { same: "1", changed: "1", removed: "1", "old/inner": "1" };
    const { artifacts } = await runJs(
      `const fs = require('fs'); fs.writeFileSync('same', '1'); fs.writeFileSync('changed', '2'); fs.rmSync('removed');
       fs.renameSync('old', 'new'); fs.writeFileSync('/tmp/t', ''); fs.writeFileSync('__proto__', '3'); fs.mkdirSync('empty');`,
      { files },
    );
    expect(Object.entries(artifacts).map(([path, bytes]) => [path, text(bytes)])).toEqual([
      ["__proto__", "3"],
      ["changed", "2"],
      ["new/inner", "1"],
    ]);
  });

  test("leave out what the page writes meanwhile, and are copies", async () => {
    const box = await createSandbox();
    const running = box.run(
      js(`const fs = require('fs'); fs.writeFileSync('mine', 'a'); console.log('ready');
      const timer = setInterval(() => { if (fs.existsSync('go')) { fs.appendFileSync('mine', fs.readFileSync('go')); clearInterval(timer); } }, 5);`),
    );
    await printed(running, "ready");
    await box.files.write("go", "b");
    const { artifacts } = await running;
    await box.files.write("mine", "later");
    expect(Object.keys(artifacts)).toEqual(["mine"]);
    expect(text(artifacts.mine)).toBe("ab");
  });
});

test("env and cwd reach the guest, the run's over the sandbox's", async () => {
  const box = await createSandbox({ env: { A: "box", B: "box" } });
  const { stdout } = await box.run(
    ["node", "-p", "[process.env.A, process.env.B, process.cwd(), process.argv[1]].join()", "a b"],
    { env: { B: "run" }, cwd: "/tmp" },
  );
  expect(stdout).toBe("box,run,/tmp,a b\n");
});

describe("a caller's mistake", () => {
  test.each([
    ["C++", "unsupported", /cannot run C\+\+/, () => run({ language: "C++", code: "" })],
    ["an unknown language", "invalid_argument", /"cobol"/, () => run({ language: "cobol", code: "" })],
    ["no code", "invalid_argument", /code must be a string/, () => run({ language: "js" })],
    ["an empty argv", "invalid_argument", /command/, () => run([])],
    ["a number in argv", "invalid_argument", /command\[1\]/, () => run(["node", 1])],
    ["a misspelt limit", "invalid_argument", /"timeout"/, () => runJs("", { timeout: 5 })],
    ["a negative limit", "invalid_argument", /timeoutMs/, () => runJs("", { timeoutMs: -1 })],
    ["a limit that is NaN", "invalid_argument", /memoryBytes/, () => runJs("", { memoryBytes: Number.NaN })],
    ["a number in env", "invalid_argument", /env.N/, () => runJs("", { env: { N: 1 } })],
    ["a number as stdin", "invalid_argument", /stdin/, () => runJs("", { stdin: 1 })],
    ["a missing cwd", "file_not_found", /\/workspace\/nope/, () => runJs("", { cwd: "nope" })],
    ["a file as cwd", "not_directory", /\/workspace\/f/, () => runJs("", { cwd: "f", files: { f: "" } })],
    [
      "a URL as a host",
      "invalid_argument",
      /network/,
      () => runJs("", { network: { allow: ["https://example.com"] } }),
    ],
    ["onAudit", "invalid_argument", /onAudit/, () => runJs("", { onAudit: true })],
    ["one readOnly path", "invalid_argument", /readOnly/, () => createSandbox({ readOnly: "a" })],
    ["an empty key", "invalid_argument", /key/, () => createSandbox({ key: "" })],
    ["a limit outside `limits`", "invalid_argument", /timeoutMs/, () => createSandbox({ timeoutMs: 1 })],
    ["a made-up store", "invalid_argument", /store/, () => createSandbox({ store: {} })],
  ])("%s gives %s", async (_name, code, message, call) => {
    const error = await call().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(SandboxError);
    expect(error).toMatchObject({ code, message: expect.stringMatching(message), hint: expect.stringMatching(/\w/) });
  });

  test("is thrown by iterating too", async () => {
    await expect(printed(run([]), "anything")).rejects.toMatchObject({ code: "invalid_argument" });
  });
});

test("usage() grows while a silent program computes, and ends at the result's figures", async () => {
  const running = run({ language: "javascript", code: "for (;;);" });
  expect(running.usage()).toEqual({ durationMs: 0, fuelUsed: 0, peakMemoryBytes: 0 });
  const seen = new Set();
  await expect.poll(() => seen.add(running.usage().fuelUsed).size, { timeout: 20_000 }).toBeGreaterThan(2);
  const { durationMs, fuelUsed, peakMemoryBytes } = await running.stop();
  expect(running.usage()).toEqual({ durationMs, fuelUsed, peakMemoryBytes });
});
