import { createSandbox, run } from "sandglass";
import { wasix } from "sandglass/wasix";
import { describe, expect, test } from "vitest";
import { isBrowser, keyboard, printed } from "../support/guests.ts";
import { assemble } from "../wasi/assemble.ts";
import { callingProgram, WASIX_PROGRAMS } from "../wasi/wasix-programs.ts";

const runtimes = [wasix()];
const files = { ...WASIX_PROGRAMS, in: "x".repeat(100_000) };
const runWasix = (command, options) => run(command, { runtimes, files, ...options });

test.each([{ fuel: 1e9 }, { deterministic: true }])(
  "%j cannot be enforced, unless no module needs the SDK",
  async (options) => {
    await expect(runWasix(["./copy.wasm"], options)).rejects.toMatchObject({ code: "unsupported" });
    const plain = { "a.wasm": assemble('(module (func (export "_start")))') };
    expect((await runWasix(["./a.wasm"], { files: plain, ...options })).ok).toBe(true);
  },
);

test.runIf(isBrowser)("a page without cross-origin isolation is told which headers it needs", async () => {
  const failure = { code: "unsupported", hint: expect.stringContaining("Cross-Origin-Embedder-Policy") };
  await expect(runWasix(["./copy.wasm"])).rejects.toMatchObject(failure);
});

// test/package/peers.test.ts runs it in a page that has those headers.
describe.runIf(!isBrowser)("a WASIX program", () => {
  test("has threads, and is a process like any other", async () => {
    const result = await runWasix("cd /tmp; seq 50000 | /workspace/threads.wasm | tail -1; exit ${PIPESTATUS[1]}");
    expect(result).toMatchObject({ exitCode: 6, stdout: "50000\n", stderr: "/tmp" });
    expect(await runWasix(["./trap.wasm"])).toMatchObject({
      exitCode: 134,
      stderr: "./trap.wasm: trapped: unreachable\n",
    });
  });

  test("is told when it cannot be linked", async () => {
    const stderr = "./unknown.wasm: cannot run: it imports what WASIX does not have: wasix_32v1.no\n";
    expect(await runWasix(["./unknown.wasm"])).toMatchObject({ exitCode: 126, stderr });
  });

  test("works on the sandbox's files, under the disk limit and readOnly", async () => {
    expect(new TextDecoder().decode((await runWasix(["./copy.wasm"])).artifacts.out)).toBe(files.in);
    expect(await runWasix(["./copy.wasm"], { diskBytes: 150_000 })).toMatchObject({ ok: false, stoppedBy: "disk" });
    await using box = await createSandbox({ runtimes, files: { ...files, out: "kept" }, readOnly: ["out"] });
    expect((await box.run(["./copy.wasm"])).ok).toBe(false);
    expect(await box.files.read("out")).toBe("kept");
  });

  test("cannot make a change that would end with it", async () => {
    const [EINVAL, ENOTSUP, EROFS] = [28, 58, 69];
    const errnos = [
      ["create /lost", EROFS],
      ["create /lost", EROFS],
      ["write /lost", EROFS],
      ["write /bin/p.wasm", EROFS],
      ["create /bin/p.wasm", EROFS],
      ["read /bin/p.wasm", 0],
      ["write /workspace/a", 0],
      ["write /workspace/a", 0],
      ["write /dev/null", 0],
      ["mkdir /folder", EROFS],
      ["create /folder/file", EROFS],
      ["rename /workspace/a /moved", EROFS],
      ["rename /workspace/d /moved-folder", EINVAL],
      ["symlink a /workspace/soft", ENOTSUP],
      ["link /workspace/a /workspace/hard", ENOTSUP],
      ["create /dev/null", 0],
      ["create /workspace/new", 0],
      ["create /workspace/new", 0],
      ["mkdir /tmp/made", 0],
      ["rename /workspace/b /tmp/made/b", 0],
    ];
    const program = callingProgram(errnos.map(([line]) => line));
    await using box = await createSandbox({ runtimes, files: { "p.wasm": program, a: "A", b: "B", "d/c": "C" } });
    const { stdout } = await box.run(["./p.wasm"]);
    expect(errnos.map(([line], at) => [line, stdout.charCodeAt(at)])).toEqual(errnos);
    expect((await box.run("cat a d/c /tmp/made/b; ls")).output).toBe("ACBa\nd\nnew\np.wasm\n");
  });

  test("is held to the limits on memory, output and processes", async () => {
    expect((await runWasix(["./grow.wasm"], { memoryBytes: 4 << 20 })).exitCode).toBe(64);
    expect((await runWasix(["./large.wasm"], { memoryBytes: 4 << 20 })).stoppedBy).toBe("memory");
    expect((await runWasix(["./flood.wasm"], { maxOutputBytes: 1e5 })).stoppedBy).toBe("output");
    expect((await runWasix(["./swarm.wasm"], { maxProcesses: 2 })).stoppedBy).toBe("processes");
  });

  test("loses its workers at a timeout, even while its run waits for a person", async () => {
    const live = new Set();
    const note = (worker) => live.add(worker.once("exit", () => live.delete(worker)));
    await runWasix("true");
    process.on("worker", note);
    const running = runWasix("./spin.wasm & read line", { timeoutMs: 500, stdin: keyboard().stdin });
    await printed(running, "\0").finally(() => process.off("worker", note));
    expect(live.size).toBe(1);
    expect((await running).stoppedBy).toBe("timeout");
    // A worker exits only once those that it started have.
    await expect.poll(() => live.size, { timeout: 10_000 }).toBe(0);
  });

  test("names the peer when that is not there", async () => {
    const failure = { code: "unavailable", hint: expect.stringContaining("npm install @wasmer/sdk@") };
    await expect(runWasix(["./copy.wasm"], { runtimes: [wasix({ url: "/nowhere" })] })).rejects.toMatchObject(failure);
  });
});
