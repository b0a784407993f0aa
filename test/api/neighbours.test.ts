import { configure, createSandbox, memoryStore, preload, run } from "sandglass";
import { sandboxTools } from "sandglass/tools";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { capabilities, js, printed, sleep } from "../support/guests.ts";
import { assemble } from "../wasi/assemble.ts";

const boxes = [];
const open = async (options) => boxes[boxes.push(await createSandbox(options)) - 1];
afterEach(() => Promise.all(boxes.splice(0).map((box) => box.destroy())));

describe("one sandbox never holds up another", () => {
  test("with a source that its compiler cannot finish", async () => {
    configure({ workers: 1 });
    const endless = { language: "typescript", code: `let x = ${"a ? (b) : c => ".repeat(40)}1` };
    await preload(["typescript"]);
    const hung = await (await open()).start(endless);
    await sleep(300);
    expect((await run({ language: "typescript", code: "console.log(1 as number)" })).stdout).toBe("1\n");
    await hung.stop();
    expect((await hung.wait()).stoppedBy).toBe("abort");
    expect((await run(endless, { timeoutMs: 300 })).stoppedBy).toBe("timeout");
  });

  test("with a server that blocks", async () => {
    configure({ workers: 2 });
    const servers = [];
    for (const name of ["a", "b", "c"]) {
      const box = await open({ files: { name } });
      await box.start("python3 -m http.server 8000", { ready: { port: 8000 } });
      servers.push(box);
    }
    expect(await Promise.all(servers.map(async (box) => (await box.fetch(8000, "/name")).text()))).toEqual([
      "a",
      "b",
      "c",
    ]);
  });

  test.runIf(capabilities.has("suspend"))("with runs that fill their worker", async () => {
    configure({ workers: 1 });
    const box = await open();
    await box.start(js("require('http').createServer((_, r) => r.end('hi')).listen(80)"), { ready: { port: 80 } });
    const others = Array.from({ length: 17 }, () => run("echo up; sleep 1000"));
    await printed(others[15], "up");
    expect(await (await box.fetch(80)).text()).toBe("hi");
    expect((await box.run("echo own")).stdout).toBe("own\n");
    await Promise.all(others.map((other) => other.stop()));
  });
});

test("compiling the modules that a guest makes is on its clock", async () => {
  const functions = "(func (local i32) (loop (br_if 0 (local.get 0))))".repeat(20_000);
  const files = { "a.wasm": await assemble(`(module (func (export "_start")) ${functions})`) };
  const line = "while :; do printf '\\0\\2\\1a' >> a.wasm; ./a.wasm; echo; done";
  const startedAt = performance.now();
  const { stoppedBy, durationMs } = await run(line, { files, timeoutMs: 1000 });
  expect(stoppedBy).toBe("timeout");
  // Off the clock, it was a few hundredths of the time.
  expect(durationMs / (performance.now() - startedAt)).toBeGreaterThan(0.3);
});

describe("what a guest has made costs the page only what is asked for", () => {
  const toolOf = (box, name) => sandboxTools(box).find((tool) => tool.name === name).execute;

  test("a file of nothing but lines", async () => {
    const box = await open();
    await box.run("yes '' | head -c 100000000 > log.txt; echo needle >> log.txt");
    expect(await toolOf(box, "read_file")({ path: "log.txt", line_count: 1 })).toEqual({
      content: "\n",
      total_lines: 100_000_001,
      next_line: 2,
    });
    expect((await toolOf(box, "search")({ query: "needle" })).matches).toEqual([
      { path: "log.txt", line: 100_000_001, text: "needle" },
    ]);
    const { patch, truncated } = await toolOf(box, "changes")({});
    expect([patch.length, truncated, patch.includes("@@ -0,0 +1,100000001 @@\n+\n+\n")]).toEqual([16_000, true, true]);
    expect((await toolOf(box, "edit_file")({ path: "log.txt", find: "needle", replace: "" })).error).toMatch(/sed/);
  });

  test("a file with many names is copied once", async () => {
    const { artifacts } = await run("head -c 1000000 /dev/urandom > 0; for n in $(seq 200); do ln 0 $n; done");
    expect([Object.keys(artifacts).length, new Set(Object.values(artifacts)).size]).toEqual([201, 1]);
  });

  test("a moved folder is logged as one move, and watchers still hear of each file", async () => {
    const deep = `${"d".repeat(250)}/`.repeat(15);
    const box = await open({
      files: Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`a/${deep}${n}`, ""])),
    });
    let heard = 0;
    box.files.watch("b", () => heard++);
    const { artifacts } = await box.run("mv a b");
    const files = (await box.audit())
      .filter(({ type }) => type === "file")
      .map(({ detail }) => `${detail.action} ${detail.path}`);
    expect(files).toEqual(["remove /workspace/a", "write /workspace/b"]);
    expect(Object.keys(artifacts)).toHaveLength(5000);
    await vi.waitFor(() => expect(heard).toBe(5016), 10_000);
  });
});

test("a listener that throws harms nothing, and a closed handle's hears no more", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const fail = () => {
    throw new Error("mine");
  };
  const options = { key: "k", store: memoryStore() };
  const [box, closed] = [await open(options), await open(options)];
  const heard = [];
  closed.onPort((event) => heard.push(event));
  await closed.close();
  box.onPort(fail);
  await box.start(js("require('net').createServer().listen(80)"), { ready: { port: 80 } });
  (await box.terminal({ cols: 80, rows: 24 })).onData(fail);
  await preload(["javascript"], fail);
  const listeners = new Set(logged.mock.calls.map(([text]) => text));
  expect([listeners.size, heard]).toEqual([3, []]);
});
