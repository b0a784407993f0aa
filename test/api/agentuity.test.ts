import { createSandbox, memoryStore } from "sandglass";
import { sandbox } from "sandglass/agentuity";
import { expect, test } from "vitest";

const files = [
  {
    path: "src/main.ts",
    content: 'import { twice } from "./twice"; console.log(await twice(21), process.env.WHO, process.argv[2]);',
  },
  { path: "src/twice.ts", content: new TextEncoder().encode("export const twice = async (n: number) => n * 2;") },
  { path: "package.json", content: '{ "scripts": { "go": "tsx src/main.ts" } }' },
];
const node = (code, options, io) => sandbox.run({ command: { exec: ["node", "-e", code] }, ...options }, io);

test.each([
  [["bun", "run", "src/main.ts", "a b"]],
  [["tsx", "src/main.ts", "a b"]],
  [["npx", "tsx", "src/main.ts", "a b"]],
  [["bun", "run", "go", "a b"]],
  [["sh", "-c", "bun src/main.ts 'a b'"]],
])("%j runs TypeScript", async (exec) => {
  const options = {
    resources: { memory: "256Mi", disk: "1Gi", cpu: "1000m" },
    timeout: { execution: "30s" },
    runtime: "bun:1",
  };
  const result = await sandbox.run({ command: { exec, files }, env: { WHO: "me" }, ...options });
  expect(result).toMatchObject({ exitCode: 0, stdout: "42 me a b\n", stderr: "", sandboxId: expect.any(String) });
});

test("every ending has a number", async () => {
  expect(await node("console.error('no'); process.exit(3)")).toMatchObject({ exitCode: 3, stderr: "no\n" });
  const late = await node("console.log(1); for (;;);", { timeout: { execution: "200ms" } });
  expect(late).toMatchObject({ exitCode: 124, stdout: "1\n" });
  expect(await node("for (;;) console.log('x'.repeat(1e6))")).toMatchObject({ exitCode: 137, stoppedBy: "output" });
  expect(await node("", {}, { signal: AbortSignal.abort() })).toMatchObject({ exitCode: 137, stoppedBy: "abort" });
  const other = await sandbox.run({ command: { exec: ["bun", "test"] } });
  expect(other).toMatchObject({ exitCode: 127, stderr: expect.stringContaining("not Bun") });
});

test("resources are limits", async () => {
  expect((await node("new Uint8Array(4e7)", { resources: { memory: "16Mi" } })).stoppedBy).toBe("memory");
  const write = "require('fs').writeFileSync('a', 'x'.repeat(2e6))";
  expect((await node(write, { resources: { disk: "1Mi" } })).stoppedBy).toBe("disk");
});

test("a run starts from a snapshot, and takes streams", async () => {
  const store = memoryStore();
  await using box = await createSandbox({ store, files: { "a.txt": "kept " } });
  await box.snapshot({ tag: "base" });
  const written = [];
  const io = { store, stdin: "typed", stdout: { write: (bytes) => written.push(...bytes) } };
  const { stdout } = await sandbox.run({ command: { exec: ["cat", "a.txt", "-"] }, snapshot: "base" }, io);
  expect([stdout, String.fromCharCode(...written)]).toEqual(["kept typed", "kept typed"]);
});

test.each([
  [{ resources: { memory: "lots" } }, "invalid_argument", /resources\.memory/],
  [{ timeout: { execution: "30" } }, "invalid_argument", /timeout\.execution/],
  [{ timeout: { executon: "30s" } }, "invalid_argument", /executon/],
  [{ command: { exec: "ls" } }, "invalid_argument", /command\.exec/],
  [{ files: { "a.txt": "" } }, "invalid_argument", /files/],
  [{ resources: { cpu: "500m" } }, "unsupported", /resources\.cpu/],
  [{ network: { enabled: true } }, "unsupported", /network/],
  [{ dependencies: ["ffmpeg"] }, "unsupported", /dependencies/],
  [{ runtime: "golang:1" }, "unsupported", /golang/],
])("%j is refused", async (options, code, message) => {
  await expect(node("", options)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
});

test("a logger hears of the start and the end", async () => {
  const lines = [];
  const { sandboxId } = await node("process.exit(3)", {}, { logger: { debug: (...values) => lines.push(values) } });
  expect(lines.map((values) => values.slice(1))).toEqual([[sandboxId], [sandboxId, "exit code 3"]]);
});
