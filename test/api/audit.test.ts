import { createSandbox, run } from "sandglass";
import { expect, test, vi } from "vitest";
import { js } from "../support/guests.ts";
import { rawStore } from "../support/raw-store.ts";

const details = (events, type) => events.filter((event) => event.type === type).map(({ detail }) => detail);
const lines = (events, type) =>
  details(events, type).map(({ action, path, command }) => [action, path ?? command].filter(Boolean).join(" "));

test("each command is logged with its outcome, and so are its children", async () => {
  const box = await createSandbox();
  await box.run("seq 3 | env grep -c 9; exit 4");
  await box.run(js("for (;;);"), { fuel: 1e6 });
  await (await box.start(["sleep", "60"])).stop();
  await (await box.interpreter("javascript")).run("1 + 1");
  const runs = details(await box.audit(), "run");
  expect(runs).toMatchObject([
    { action: "child", argv: ["seq", "3"], exitCode: 0, run: runs[3].run },
    { action: "child", command: "env grep -c 9", exitCode: 1 },
    { action: "child", command: "grep -c 9", exitCode: 1 },
    { action: "run", command: "seq 3 | env grep -c 9; exit 4", exitCode: 4, stoppedBy: null, cwd: "/workspace" },
    { action: "run", code: "for (;;);", exitCode: null, stoppedBy: "fuel", fuelUsed: 1e6 },
    { action: "start", command: "sleep 60" },
    { action: "run", command: "sleep 60", stoppedBy: "abort" },
    { action: "cell", code: "1 + 1", exitCode: 0 },
  ]);
});

test("the children of Node and Python are logged", async () => {
  const box = await createSandbox();
  await box.run(js("require('child_process').spawnSync('false', ['a b'])"));
  await box.run({ language: "python", code: "import subprocess; subprocess.run(['true'])" });
  const children = details(await box.audit(), "run").filter(({ action }) => action === "child");
  expect(children).toMatchObject([
    { argv: ["false", "a b"], exitCode: 1 },
    { argv: ["true"], exitCode: 0 },
  ]);
});

test("files that anyone writes or removes are logged, and reads through the API", async () => {
  const box = await createSandbox({ files: { old: "x" } });
  await box.files.write({ "d/a": "1", "d/b": "2" });
  await box.files.read("d/a");
  await box.files.search("1", { path: "d" });
  await box.files.rename("d/b", "b");
  await box.files.remove("d", { recursive: true });
  await box.files.read("missing").catch(() => {});
  expect(
    lines(await box.audit(), "file")
      .join()
      .replaceAll("/workspace/", ""),
  ).toBe("write d/a,write d/b,read d/a,search d,remove d/b,write b,remove d/a,remove d");
  await box.run(
    js("const fs = require('fs'); fs.writeFileSync('brief', ''); fs.rmSync('brief'); fs.renameSync('old', '/tmp/new')"),
  );
  expect(
    lines(await box.audit(), "file")
      .slice(8)
      .sort(),
  ).toEqual(["remove /workspace/brief", "remove /workspace/old", "write /tmp/new", "write /workspace/brief"]);
});

test("a refusal of the network is logged, even if the guest hides it", async () => {
  const box = await createSandbox();
  await box.run(js("fetch('http://localhost:9/').catch(() => {})"));
  await box.run("curl -s https://refused.invalid/");
  expect(details(await box.audit(), "network")).toMatchObject([
    { action: "refused", host: "localhost", port: 9 },
    { action: "refused", host: "refused.invalid", port: 443, reason: expect.stringContaining("network is off") },
  ]);
});

test("a listener gets every event under its labels, with secrets masked, and cannot harm the log", async () => {
  const heard = [];
  const quiet = vi.spyOn(console, "error").mockImplementation(() => {});
  const onAudit = (event) => {
    heard.push(structuredClone(event));
    event.detail.action = event.labels.tenant = "forged";
    throw new Error("a listener's own");
  };
  const options = { labels: { tenant: "a" }, secrets: { KEY: 'hun"ter2' }, onAudit };
  const box = await createSandbox(options);
  await box.run('touch "$KEY"');
  await box.pause();
  await box.export();
  expect(await box.audit()).toEqual(heard);
  await box.destroy();
  expect(lines(heard, "lifecycle")).toEqual(["create", "pause", "resume", "destroy"]);
  expect(lines(heard, "file")).toEqual(["write /workspace/***"]);
  expect(JSON.stringify(heard)).not.toContain("ter2");
  for (const event of heard.splice(0)) expect(event).toMatchObject({ sandboxId: box.id, labels: { tenant: "a" } });
  await run(["true"], options);
  expect(heard.map(({ detail, labels }) => `${labels.tenant} ${detail.action}`)).toEqual([
    "a create",
    "a run",
    "a destroy",
  ]);
  quiet.mockRestore();
});

test("a keyed sandbox's log is durable, outlasts a rollback, and goes when the sandbox does", async () => {
  const raw = await rawStore();
  const box = await createSandbox({ store: raw.store, key: "k", secrets: { KEY: "hunter2" } });
  const { id } = await box.snapshot({ tag: "start" });
  await box.files.write(Object.fromEntries(Array.from({ length: 1000 }, (_, at) => [`f${at}`, ""])));
  await box.restore("start");
  await box.run("echo hunter2");
  const before = await box.audit();
  expect(details(before, "snapshot")).toEqual([
    { action: "snapshot", id, tag: "start" },
    { action: "restore", from: "start" },
  ]);
  // As after a crash: nothing was closed.
  const reopened = await createSandbox({ store: (await raw.copy()).store, key: "k" });
  expect((await reopened.audit()).slice(0, -1)).toEqual(before);
  const texts = Object.values(await raw.records()).map((bytes) => new TextDecoder().decode(bytes));
  expect(texts.join()).not.toContain("hunter2");

  const [page] = (await raw.names()).filter((name) => name.startsWith("audit/"));
  const damaged = await createSandbox({ store: (await raw.copy((all) => all[page].fill(0))).store, key: "k" });
  const [notice, ...rest] = await damaged.audit();
  expect(notice.detail).toEqual({ action: "dropped", count: before.length + 1 - rest.length });
  await Promise.all([reopened.close(), damaged.close(), box.destroy()]);
  expect((await raw.names()).filter((name) => name.startsWith("audit/"))).toEqual([]);
});

test.each([undefined, "k"])("the log is bounded, and says how much it dropped (key: %s)", async (key) => {
  let heard = 0;
  const raw = await rawStore();
  const box = await createSandbox({ store: raw.store, key, onAudit: () => heard++, files: { a: "" } });
  for (let count = 0; count < 12_000; count++) await box.files.read("a");
  await box.run(["true"]);
  for (let count = 0; count < 1500; count++) await box.files.read("a");
  await box.run(["echo", "x".repeat(100_000)]);
  const [notice, ...rest] = await box.audit();
  expect(rest.length).toBeGreaterThan(9000);
  expect(rest.length).toBeLessThanOrEqual(10_000);
  expect(notice).toMatchObject({ type: "lifecycle", detail: { action: "dropped", count: heard - rest.length } });
  expect(JSON.stringify(rest.at(-1)).length).toBeLessThan(10_000);
  expect(await raw.size()).toBeLessThan(1_000_000);
  await box.destroy();
});
