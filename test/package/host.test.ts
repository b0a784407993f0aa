import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { assemble } from "../wasi/assemble.ts";

// What only a process of its own can show: being frozen, its memory, and a fault in its workers.

const nodeArguments = (code) => [
  "--expose-gc",
  "--input-type=module",
  "-e",
  `import { createSandbox, run } from "./dist/node.js"; ${code}`,
];
const outputOf = (code) => spawnSync(process.execPath, nodeArguments(code), { encoding: "utf8" }).stdout;

test.runIf(process.platform !== "win32")("time in which the process was frozen is not a run's", async () => {
  const code = `const waitsForFile = "console.log(1); while (!fs.existsSync('go'));";
    const box = await createSandbox({ limits: { timeoutMs: 2500 } });
    const other = await createSandbox({ limits: { timeoutMs: 2500 } });
    const runs = [box.run(["node", "-e", waitsForFile]), other.run("echo 1; read line < <(until [ -e go ]; do sleep 0.05; done)")];
    for (const each of runs) for await (const _ of each) break;
    const starting = other.start("until [ -e go ]; do sleep 0.05; done; echo up; sleep 99", { ready: { log: /up/ }, readyTimeoutMs: 2500 });
    console.log("started");
    await new Promise((resolve) => process.stdin.once("data", resolve));
    for (const each of [box, other]) await each.files.write("go", "");
    await starting;
    console.log((await Promise.all(runs)).map(({ exitCode, stoppedBy }) => stoppedBy ?? exitCode).join());
    process.exit();`;
  const child = spawn(process.execPath, nodeArguments(code));
  onTestFinished(() => child.kill("SIGKILL"));
  await once(child.stdout, "data");
  child.kill("SIGSTOP");
  await sleep(3000);
  child.kill("SIGCONT");
  await sleep(100);
  child.stdin.write("go");
  expect((await child.stdout.toArray()).join("")).toBe("0,1\n");
});

test("a host that has less memory than the limit gives a memory result in every runtime", () => {
  const hog = assemble(`(module (memory (export "memory") 1) (func (export "_start")
    (loop $more (br_if $more (i32.ge_s (memory.grow (i32.const 64)) (i32.const 0)))) unreachable))`);
  const code = `const files = { "hog.wasm": Uint8Array.from(${JSON.stringify([...hog])}) };
    for (const command of [
      ["node", "-e", "for (const kept = []; ; ) kept.push(Buffer.alloc(1e6))"],
      ["python3", "-c", "bytearray(150_000_000)"],
      ["jq", "-n", "[range(1e8)] | length"],
      ["./hog.wasm"],
    ]) console.log((await run(command, { files, memoryBytes: 2 ** 30 })).stoppedBy);`;
  const { stdout } = spawnSync(process.execPath, ["--wasm-max-mem-pages=1024", ...nodeArguments(code)]);
  expect(String(stdout)).toBe("memory\n".repeat(4));
});

test("a kept result holds its artifacts, and no other file", () => {
  // Not `arrayBuffers`, which also counts what this thread has handed to a worker, until the worker's own collector runs.
  const code = `const kept = [];
    for (let n = 0; n < 10; n++) {
      const running = run("head -c 10000000 /dev/urandom > /tmp/scratch; echo made > out", { files: { given: new Uint8Array(1e7).fill(1) } });
      kept.push(running, await running);
    }
    for (let n = 0; n < 3; n++) { gc(); await new Promise((resolve) => setTimeout(resolve, 50)); }
    console.log(process.memoryUsage().external < 1e7, kept[1].artifacts.out.length);`;
  expect(outputOf(code)).toBe("true 5\n");
});

test("a fault in the kernel reaches the caller with its cause", () => {
  // The page asks for a copy of the files that the worker was never given.
  const code = `const { postMessage } = MessagePort.prototype;
    MessagePort.prototype.postMessage = function (message, ...rest) {
      if (message?.[0] === "start") message[1] = { ...message[1], update: undefined, replica: -1 };
      return postMessage.call(this, message, ...rest);
    };
    const { stoppedBy, cause } = await run("true");
    console.log(stoppedBy, cause);`;
  expect(outputOf(code)).toBe("crash The kernel failed: Error: The worker has no replica -1.\n");
});
