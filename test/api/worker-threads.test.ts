import { run } from "sandglass";
import { expect, test } from "vitest";

test("a view of shared memory is refused, and not copied to a worker", async () => {
  const code = `const workerData = new Int32Array(new SharedArrayBuffer(4));
try { new (require("worker_threads").Worker)("", { eval: true, workerData }); } catch (error) { console.log(error.message); }`;
  expect((await run({ language: "javascript", code })).output).toMatch(/^Sharing memory with a worker/);
});
