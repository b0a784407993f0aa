import { createSandbox, run } from "sandglass";
import { describe, expect, test } from "vitest";
import { capabilities, js, printed, runJs, sleep } from "../support/guests.ts";

const py = (code) => ({ language: "python", code });
const canSuspend = capabilities.has("suspend");

describe("pipes", () => {
  const files = {
    "gen.js": "for (let n = 0; ; n++) console.log(n)",
    "gen.py": "import itertools\nfor n in itertools.count(): print(n)",
    "double.py": "import sys\nfor line in sys.stdin: print(int(line) * 2)",
    "double.js": "require('readline').createInterface({ input: process.stdin }).on('line', (n) => console.log(n * 2))",
  };

  test.runIf(canSuspend)("an endless node through an endless python3 ends with head", async () => {
    expect(await run("node gen.js | python3 double.py | head -3", { files })).toMatchObject({
      exitCode: 0,
      stdout: "0\n2\n4\n",
    });
  });

  test.runIf(!canSuspend)("without JSPI that is buffered, as far as the memory limit", async () => {
    const line = `node -e 'for (;;) console.log("1".repeat(9999))' | python3 double.py | head -3`;
    expect(await run(line, { files, memoryBytes: 2 ** 25 })).toMatchObject({ stoppedBy: "memory" });
  });

  test.each([
    "node gen.js | head -3 | python3 double.py",
    "python3 gen.py | node double.js | head -3",
    "seq 0 inf | python3 double.py | head -3",
    "seq 0 inf | node double.js | head -3",
  ])("%s ends on every host", async (line) => {
    expect(await run(line, { files })).toMatchObject({ exitCode: 0, stdout: "0\n2\n4\n" });
  });

  test("engines pass more than a pipe holds", async () => {
    const line = `python3 -c 'for n in range(30000): print(n)' | grep . | python3 double.py | node -p 'fs.readFileSync(0).length'`;
    expect(await run(line, { files })).toMatchObject({ stdout: "174445\n", stderr: "" });
  });

  test("a writer waits for its reader, and a broken pipe is 141", async () => {
    const result = await run("yes | { sleep 0.1; head -1; }; echo ${PIPESTATUS[0]}", { fuel: 20_000_000 });
    expect(result.stdout).toBe("y\n141\n");
  });

  test("node can listen for a broken pipe", async () => {
    const line = `node -e 'process.stdout.on("error", (e) => process.exit(e.code.length)); for (;;) console.log(1)' | head -1; echo \${PIPESTATUS[0]}`;
    expect((await run(line)).stdout).toBe("1\n5\n");
  });

  test("a deterministic run interleaves its processes in one way", async () => {
    const line =
      "for n in a b c; do { for i in $(seq 3000); do echo $n; done; sleep 5; echo $n; } & done; node -p 1; wait";
    const results = [];
    for (let count = 0; count < 3; count++) results.push(await run(line, { deterministic: true }));
    const [first, ...others] = results.map(({ stdout, fuelUsed }) => ({ stdout, fuelUsed }));
    expect(first.stdout).toHaveLength(18_008);
    expect(others).toEqual([first, first]);
  });

  test("a deterministic run's turns do not depend on how long its first process worked alone", async () => {
    const code = `for (let i = 0; i < 1e6; i++);
      require("child_process").spawn("sh", ["-c", "echo > done"]);
      let spins = 0;
      while (!require("fs").existsSync("done")) spins++;
      console.log(spins);`;
    const outputs = new Set();
    for (let count = 0; count < 5; count++) outputs.add((await runJs(code, { deterministic: true })).stdout);
    expect([...outputs]).toEqual([expect.stringMatching(/^\d+\n$/)]);
  });
});

describe("a run's processes", () => {
  test("share its time, fuel and output", async () => {
    const spawning = (line) =>
      js(`require("child_process").spawn("sh", ["-c", ${JSON.stringify(line)}], { stdio: "inherit" })`);
    expect((await run(spawning("node -e 'for(;;);'"), { timeoutMs: 200 })).stoppedBy).toBe("timeout");
    expect((await run(spawning("python3 -c 'while 1: pass'"), { fuel: 5e7 })).stoppedBy).toBe("fuel");
    expect(await run(spawning("yes"), { maxOutputBytes: 4 })).toMatchObject({ stoppedBy: "output", stdout: "y\ny\n" });
  });

  test("each have their own memory, and one that runs out dies alone", async () => {
    const line = "python3 -c 'x = bytearray(2**26)' 2>/dev/null; echo $?; node -p 'new Uint8Array(2 ** 24).length'";
    expect(await run(line, { memoryBytes: 2 ** 25 })).toMatchObject({ ok: true, stdout: "1\n16777216\n" });
  });

  test("are refused past maxProcesses, and the guest may recover", async () => {
    const code = `for (let n = 0; n < 4; n++) require("child_process").spawn("sleep", ["9"]).on("error", (e) => { console.log(n, e.code); process.exit(1); })`;
    expect(await runJs(code, { maxProcesses: 3 })).toMatchObject({
      exitCode: 1,
      stdout: "2 EAGAIN\n",
      stoppedBy: "processes",
    });
  });

  test("that start themselves are contained", async () => {
    const files = { "a.py": "import subprocess, sys\nsys.exit(subprocess.call([sys.executable, 'a.py']))" };
    expect(await run("python3 a.py", { files, maxProcesses: 5 })).toMatchObject({
      exitCode: 1,
      stoppedBy: "processes",
    });
  });

  test.each(["exit", "stop"])("all end with the first, by %s", async (how) => {
    const box = await createSandbox();
    const running = box.run(
      `(while :; do echo >> log; sleep 0.01; done) & sleep 0.05; echo up; ${how === "stop" ? "wait" : ""}`,
    );
    await printed(running, "up");
    expect((await (how === "stop" ? running.stop() : running)).exitCode).toBe(how === "stop" ? null : 0);
    const log = await box.files.read("log");
    await sleep(100);
    expect(await box.files.read("log")).toBe(log);
  });

  test("that both block need JSPI to take turns, and otherwise say so", async () => {
    const code = `import subprocess as sp, sys
with sp.Popen([sys.executable, "-c", "for _ in 'ab': print(input())"], stdin=sp.PIPE, stdout=sp.PIPE, text=True, bufsize=1) as child:
    for word in "ab":
        child.stdin.write(word + "\\n")
        print(child.stdout.readline(), end="")`;
    const { stdout, stderr } = await run(py(code));
    if (canSuspend) expect(stdout).toBe("a\nb\n");
    else expect(stderr).toContain("no WebAssembly JSPI, which an exchange between two programs that both block needs");
  });

  test("a script runs by its #! line, if it may be executed", async () => {
    const box = await createSandbox();
    await box.files.write("tool", "#!/usr/bin/env node\nconsole.log(process.argv.slice(2))", { mode: 0o755 });
    await box.files.write({ plain: "#!/bin/sh\necho no" });
    expect((await box.run(["./tool", "a b"])).stdout).toBe("[ 'a b' ]\n");
    expect((await box.run(["./plain"])).exitCode).toBe(126);
  });

  test("a script with Windows line ends fails as in bash, and the error names the cause", async () => {
    const box = await createSandbox();
    await box.files.write("crlf", "#!/bin/bash\r\n\r\nif true; then\r\n  :\r\nfi\r\n", { mode: 0o755 });
    for (const command of [["./crlf"], "./crlf; exit", "bash crlf"]) {
      const { exitCode, stderr } = await box.run(command);
      expect(exitCode).toBe(command === "bash crlf" ? 2 : 127);
      expect(stderr).toMatch(/Windows line ends? \(CRLF\)/);
    }
    expect((await box.run("bash crlf")).stderr).toContain("line 2: $'\\r': command not found");
  });
});

describe("the $ tag", () => {
  const hostile = ["a b", "'; touch x; '", '"; touch x; "', "$(touch x)`touch x`", "*", "", "\\", "-n\n#"];

  test("makes each value one word, wherever it stands", async () => {
    const box = await createSandbox();
    for (const value of hostile) {
      const { stdout } =
        await box.$`printf '[%s]' ${value} "a${value}b" 'a${value}b' $'\x61${value}b' "$(printf %s. ${value})" $#`;
      expect(stdout).toBe(`[${value}]${`[a${value}b]`.repeat(3)}[${value}.][0]`);
    }
    expect((await box.$`printf '[%s]' ${hostile} ${[]} ${7}`).stdout).toBe(
      [...hostile, 7].map((word) => `[${word}]`).join(""),
    );
    expect((await box.$`x=${"a b"}; echo "\${x}" \`echo ${"c"}\` $((${20} + 1))`).stdout).toBe("a b c 21\n");
    expect(await box.files.list()).toEqual([]);
  });

  test("refuses what it cannot keep as text", async () => {
    const box = await createSandbox();
    for (const running of [box.$`echo ${undefined}`, box.$`echo ${{}}`, box.$`echo ${"\0"}`, box.$("ls")]) {
      await expect(running).rejects.toMatchObject({ code: "invalid_argument" });
    }
  });
});

describe("background processes", () => {
  const ticker = js(
    "let n = 0; console.error('booting'); setInterval(() => console.log(n++ ? 'tick' : 'listening on 80'), 10)",
  );

  test("become ready, keep logs, stop and restart", async () => {
    const box = await createSandbox({ limits: { timeoutMs: 50 } });
    const starting = box.start(ticker, { name: "web", ready: { log: /^listening on \d+$/g } });
    expect(await box.processes()).toEqual([{ name: "web", status: "starting", ports: [], exitCode: null }]);
    const web = await starting;
    const first = await web.logs();
    expect(first).toMatchObject({ text: expect.stringMatching(/^booting\nlistening on 80\n/), truncated: false });
    await sleep(150);
    expect((await box.run("echo beside", { timeoutMs: 5000 })).stdout).toBe("beside\n");
    expect((await box.process("web").logs({ after: first.nextCursor })).text).toMatch(/^(tick\n)+$/);
    await expect(box.start(ticker, { name: "web" })).rejects.toThrow("already running");
    await web.restart();
    expect((await web.logs()).text.match(/booting/g)).toHaveLength(2);
    expect((await box.processes())[0].status).toBe("running");
    await web.stop();
    expect(await web.wait()).toMatchObject({ stoppedBy: "abort", stderr: "booting\n" });
    expect((await box.processes())[0].status).toBe("exited");
    await box.close();
    await expect(web.restart()).rejects.toMatchObject({ code: "closed" });
  });

  test("keep the newest output, and are not stopped by it", async () => {
    const box = await createSandbox();
    const counter = await box.start("seq 300000; printf 'é%.0s' 1 2 3; exit 4", { maxOutputBytes: 5 });
    expect(await counter.wait()).toMatchObject({ exitCode: 4, stdout: "éé", truncated: true });
    const { text, truncated, nextCursor } = await counter.logs();
    expect([text, truncated]).toEqual(["éé", true]);
    expect(await counter.logs({ after: nextCursor })).toEqual({ text: "", nextCursor, truncated: false });
    expect(await box.processes()).toEqual([{ name: counter.name, status: "failed", ports: [], exitCode: 4 }]);
  });

  test("that never become ready say why", async () => {
    const box = await createSandbox();
    const ready = { log: /up/ };
    await expect(box.start("echo oops; exit 2", { ready })).rejects.toMatchObject({
      code: "port_not_ready",
      message: expect.stringMatching(/exited with code 2 .*oops/),
    });
    await expect(box.start("sleep 99", { ready, readyTimeoutMs: 100 })).rejects.toThrow("not ready after 100 ms");
    expect((await box.processes()).map(({ status }) => status)).toEqual(["failed", "failed"]);
    await expect(box.start("true", { cwd: "missing" })).rejects.toMatchObject({ code: "file_not_found" });
    await expect(box.start("true", { ready: { log: "up" } })).rejects.toMatchObject({ code: "invalid_argument" });
    expect(() => box.process("other")).toThrow("no process named");
  });

  test("take a time limit if given one", async () => {
    const box = await createSandbox();
    expect((await (await box.start("sleep 99", { timeoutMs: 50 })).wait()).timedOut).toBe(true);
  });

  test("that block in Python hold up neither runs nor their own stop", async () => {
    const box = await createSandbox();
    const sleeper = py("import time\nprint('up')\ntime.sleep(999)");
    const first = await box.start(sleeper, { ready: { log: /up/ } });
    expect((await box.run(py("print(1)"))).stdout).toBe("1\n");
    await box.start(sleeper, { ready: { log: /up/ } });
    await first.stop();
    expect((await box.processes()).map(({ status }) => status)).toEqual(["exited", "running"]);
    await box.close();
  });

  test("in many sandboxes leave room for runs", async () => {
    const boxes = await Promise.all(Array.from({ length: 20 }, () => createSandbox()));
    await Promise.all(boxes.map((box) => box.start("sleep 999")));
    expect((await run("echo through")).stdout).toBe("through\n");
    await Promise.all(boxes.map((box) => box.close()));
  });
});
