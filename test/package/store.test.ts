import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { createSandbox, localStore, memoryStore } from "../../scripts/built-package.ts";
import { launchChromium } from "../../scripts/chromium.ts";
import { scoreKills, scoreReloads } from "../../scripts/conformance/durability.ts";
import { servePackage } from "../../scripts/package-page.ts";

let browser;
let server;
beforeAll(async () => {
  [browser, server] = await Promise.all([launchChromium(), servePackage()]);
});
afterAll(() => Promise.all([browser?.close(), server?.close()]));

/** Tabs of one browser profile. */
async function openTabs(count) {
  const context = await browser.newContext();
  onTestFinished(() => context.close());
  const open = async () => {
    const page = await context.newPage();
    await page.goto(server.url);
    await page.waitForFunction("globalThis.sandglassImportMs");
    return page;
  };
  return Promise.all(Array.from({ length: count }, open));
}

function newFolder() {
  const folder = mkdtempSync(`${tmpdir()}/sandglass-`);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

const nodeArguments = (folder, code) => [
  "--input-type=module",
  "-e",
  `import { createSandbox, localStore } from "./dist/node.js"; const store = localStore(process.argv[1]); ${code}`,
  folder,
];

test("a kill or a reload during saves leaves the old state or the new one", async () => {
  const [page] = await openTabs(1);
  for (const score of [await scoreKills(5), await scoreReloads(page, 5)])
    expect(score).toMatchObject({ passed: 5, misses: [] });
});

test("another tab gets locked, until the holder is gone", async () => {
  const [first, second] = await openTabs(2);
  const open = (page) =>
    page.evaluate(() =>
      sandglass.createSandbox({ key: "k", files: { f: "kept" } }).then(
        ({ created }) => created,
        ({ code }) => code,
      ),
    );
  expect([await open(first), await open(second)]).toEqual([true, "locked"]);
  expect(await second.evaluate(() => sandglass.reapSandboxes({ olderThanMs: 0 }))).toEqual([]);
  await first.close();
  expect(await open(second)).toBe(false);
});

test("another process gets locked, until the holder has died", async () => {
  const folder = newFolder();
  const holder = spawn(
    process.execPath,
    nodeArguments(folder, 'await createSandbox({ store, key: "k" }); console.log("held"); setInterval(() => {}, 99);'),
  );
  onTestFinished(() => holder.kill("SIGKILL"));
  await once(holder.stdout, "data");
  await expect(createSandbox({ store: localStore(folder), key: "k" })).rejects.toMatchObject({ code: "locked" });
  holder.kill("SIGKILL");
  const box = await createSandbox({ store: localStore(folder), key: "k" });
  expect(box.created).toBe(false);
  await box.close();
});

test("processes that race run setup once, and lose none of each other's snapshots", async () => {
  const folder = newFolder();
  const code = `const setup = async () => console.log("setup");
    const shared = await createSandbox({ store, key: "k", setup }).catch((error) => { if (error.code !== "locked") throw error; });
    await shared?.close();
    const box = await createSandbox({ store });
    for (let n = 0; n < 6; n++) {
      await box.files.write({ same: "same", own: process.pid + " " + n });
      const { id } = await box.snapshot();
      if (n % 2) await store.snapshots.delete(id);
    }`;
  const outputs = [0, 1, 2].map(async () =>
    (await spawn(process.execPath, nodeArguments(folder, code)).stdout.toArray()).join(""),
  );
  expect((await Promise.all(outputs)).join("")).toBe("setup\n");
  const { snapshots } = localStore(folder);
  const exported = await Promise.all((await snapshots.list()).map(({ id }) => snapshots.export(id)));
  expect(exported).toHaveLength(9);
});

// Random bytes, so that no store can make them smaller.
const OVERFILL = `const box = await createSandbox({ store, key: "k", files: { f: "old" } });
  const large = new Uint8Array(3e6).map(() => Math.random() * 256);
  const code = await box.files.write({ f: "new", large }).catch((error) => error.code);
  await box.files.remove("large");
  await box.close();
  const result = [code, await (await createSandbox({ store, key: "k" })).files.read("f")].join();`;

test("a browser's real quota gives quota, and what fits is still saved", async () => {
  const [page] = await openTabs(1);
  const session = await page.context().newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", { origin: new URL(server.url).origin, quotaSize: 1e6 });
  expect(
    await page.evaluate(
      `(async ({ createSandbox, localStore }, store = localStore()) => { ${OVERFILL} return result; })(sandglass)`,
    ),
  ).toBe("quota,new");
});

test.runIf(process.platform !== "win32")("and so does a limit on the folder's files", () => {
  const args = nodeArguments(newFolder(), `${OVERFILL} console.log(result);`);
  expect(
    spawnSync("sh", ["-c", 'ulimit -f 1000; exec "$@"', "sh", process.execPath, ...args], { encoding: "utf8" }).stdout,
  ).toBe("quota,new\n");
});

test.runIf(process.platform !== "win32")(
  "with a full store, a run's result is not lost, and one that only reads works",
  () => {
    const code = `const box = await createSandbox({ store, key: "k" });
    const error = await box.run("head -c 3000000 /dev/urandom > large; echo made; exit 3").catch((error) => error);
    console.log(error.code, error.result.stdout.trim(), error.result.exitCode, (await box.run("ls")).stdout.trim());
    await box.destroy();`;
    const args = ["-c", 'ulimit -f 1000; exec "$@"', "sh", process.execPath, ...nodeArguments(newFolder(), code)];
    expect(spawnSync("sh", args, { encoding: "utf8" }).stdout).toBe("quota made 3 large\n");
  },
);

test("a write outlasts a dropped IndexedDB connection", async () => {
  const [page] = await openTabs(1);
  const kept = await page.evaluate(async () => {
    const box = await sandglass.createSandbox({ key: "k" });
    const { transaction } = IDBDatabase.prototype;
    IDBDatabase.prototype.transaction = function (...args) {
      if (args[1] === "readwrite") {
        IDBDatabase.prototype.transaction = transaction;
        this.close();
      }
      return transaction.apply(this, args);
    };
    await box.files.write("f", "kept");
    await box.close();
    return [
      IDBDatabase.prototype.transaction === transaction,
      await (await sandglass.createSandbox({ key: "k" })).files.read("f"),
    ];
  });
  expect(kept).toEqual([true, "kept"]);
});

test("and a file that another program has open for a moment", () => {
  const code = `import fs from "node:fs/promises"; import { syncBuiltinESMExports } from "node:module";
    const box = await createSandbox({ store, key: "k" });
    const [codes, { rename }] = [["EPERM", "EACCES", "EBUSY"], fs];
    fs.rename = (...paths) => codes.length > 0 ? Promise.reject(Object.assign(new Error(), { code: codes.pop() })) : rename(...paths);
    syncBuiltinESMExports();
    await box.files.write("f", "kept");
    await box.close();
    console.log(codes.length, await (await createSandbox({ store, key: "k" })).files.read("f"));`;
  expect(spawnSync(process.execPath, nodeArguments(newFolder(), code), { encoding: "utf8" }).stdout).toBe("0 kept\n");
});

test("bytes that one host exports are the same snapshot on the other", async () => {
  const [page] = await openTabs(1);
  const box = await createSandbox({ store: memoryStore() });
  await box.run("mkdir -p d/é; seq 50000 > d/é/n; ln -s d/é/n link; ln d/é/n same; chmod 700 d");
  const [{ id }, bytes] = [await box.snapshot(), await box.export()];
  const there = await page.evaluate(
    async (bytes) => {
      const { snapshots } = sandglass.localStore();
      const { id } = await snapshots.import(Uint8Array.from(bytes));
      return { id, bytes: [...(await snapshots.export(id))] };
    },
    [...bytes],
  );
  expect(there).toEqual({ id, bytes: [...bytes] });
  expect((await (await createSandbox({ from: Uint8Array.from(there.bytes) })).run("tail -1 link")).stdout).toBe(
    "50000\n",
  );
});
