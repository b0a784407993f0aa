import { inflate } from "pako";
import { createSandbox, listSandboxes, memoryStore, reapSandboxes, run } from "sandglass";
import { describe, expect, test, vi } from "vitest";
import sample from "../samples/store-1.json";
import auditSample from "../samples/store-1-audit.json";
import { isBrowser, sleep } from "../support/guests.ts";
import { fromBase64, noise, rawStore } from "../support/raw-store.ts";

const failure = (promise) =>
  promise.then(
    () => "no error",
    ({ code }) => code,
  );
const listing = async (box) => (await box.run("find /workspace /home /usr -printf '%p %y %m %n %l\\n' | sort")).stdout;
const VARIED = `mkdir -p a/empty; echo hi > a/run.sh; chmod 750 a/run.sh; ln a/run.sh same; ln -s a/run.sh link; : > "é 😀"
  seq 30000 > big; truncate -s 200000 sparse; echo rc > ~/.rc; rmdir /usr/local/bin; echo scratch > /tmp/t`;

describe.each([
  ["memoryStore", async () => memoryStore()],
  ["localStore", async () => (await rawStore()).store],
])("%s", (_name, newStore) => {
  test("a snapshot brings back every file outside /tmp", async () => {
    const store = await newStore();
    const box = await createSandbox({ store });
    await box.run(VARIED);
    const info = await box.snapshot({ tag: "base" });
    expect(info).toEqual({
      id: expect.stringMatching(/^[0-9a-f]{64}$/),
      tags: ["base"],
      bytes: 368_903,
      files: 7,
      createdAt: expect.any(Number),
    });
    const [before, bytes] = [await listing(box), await box.export()];
    await box.run("rm -r a big; echo more >> same");
    await box.restore(info.id);
    for (const other of [box, await createSandbox({ store, from: "base" })]) {
      expect(await listing(other)).toBe(before);
      expect(await other.export()).toEqual(bytes);
      expect(await other.files.exists("/tmp/t")).toBe(false);
    }
    expect(await store.snapshots.export("base")).toEqual(bytes);
    expect((await run("cat link extra", { store, from: "base", files: { extra: "x" } })).stdout).toBe("hi\nx");
    expect((await memoryStore().snapshots.import(bytes)).id).toBe(info.id);
  });

  test("an id follows paths, modes and contents, and nothing else", async () => {
    const store = await newStore();
    const idAfter = async (line) => {
      const box = await createSandbox({ store });
      await box.snapshot();
      expect((await box.run(line)).stderr).toBe("");
      return (await box.snapshot()).id;
    };
    const id = await idAfter("printf ab > f; head -c 70000 /dev/zero > z");
    expect(
      await idAfter(
        "truncate -s 70000 z; touch g{1..99} /tmp/x; printf a > g1; printf b >> g1; mv g1 f; rm g*; touch -d @5 f",
      ),
    ).toBe(id);
    const others = ["printf ac > f", "chmod +x f", "mv f g", "mkdir d"].map((change) =>
      idAfter(`printf ab > f; truncate -s 70000 z; ${change}`),
    );
    expect(new Set([id, ...(await Promise.all(others))]).size).toBe(5);
  });

  test("tags move, and go with their snapshot", async () => {
    const store = await newStore();
    const box = await createSandbox({ store, files: { f: "1" } });
    expect(await store.snapshots.list()).toEqual([]);
    const first = await box.snapshot({ tag: "../a b/__proto__" });
    await sleep(2);
    await box.files.write("f", "2");
    const second = await box.snapshot({ tag: "latest" });
    await store.snapshots.tag("../a b/__proto__", "latest");
    expect(await store.snapshots.list()).toEqual([
      { ...first, tags: ["../a b/__proto__", "latest"] },
      { ...second, tags: [] },
    ]);
    await store.snapshots.delete("latest");
    expect((await store.snapshots.list()).map(({ id }) => id)).toEqual([second.id]);
    for (const call of [
      box.restore("latest"),
      box.restore(first.id),
      store.snapshots.tag("x", "y"),
      createSandbox({ store, from: "x" }),
    ].map(failure)) {
      expect(await call).toBe("not_found");
    }
    expect(await failure(box.snapshot({ tag: first.id }))).toBe("invalid_argument");
    expect(await failure(createSandbox({ store, from: second.id, diskBytes: 0 }))).toBe("quota");
    expect(await box.files.read("f")).toBe("2");
  });

  test("a key gives the same sandbox back, with its times and /tmp", async () => {
    const store = await newStore();
    const first = await createSandbox({
      store,
      key: "k",
      files: { f: "first" },
      labels: { user: "a" },
      env: { A: "1" },
    });
    await first.run(`${VARIED}; touch -d @1000 f`);
    const before = await listing(first);
    await first[Symbol.asyncDispose ?? Symbol.for("Symbol.asyncDispose")]();
    expect(await failure(first.files.read("f"))).toBe("closed");
    const again = await createSandbox({ store, key: "k", files: { f: "second" }, labels: { user: "b" } });
    expect([first.created, again.created, again.id]).toEqual([true, false, first.id]);
    expect(await listing(again)).toBe(before);
    expect((await again.run("cat f /tmp/t; stat -c %Y f; echo $A")).stdout).toBe("firstscratch\n1000\n\n");
    expect((await again.files.changes()).added).toEqual(["a/run.sh", "big", "link", "same", "sparse", "é 😀"]);
    expect(await listSandboxes({ store })).toEqual([
      { id: first.id, key: "k", labels: { user: "a" }, createdAt: expect.any(Number), usedAt: expect.any(Number) },
    ]);
    await again.close();
    await again.destroy();
    const fresh = await createSandbox({ store, key: "k" });
    await first.destroy();
    expect([fresh.created, fresh.state, await fresh.files.list()]).toEqual([true, "running", []]);
    await fresh.destroy();
  });

  test("setup runs once when opens race, and a failed one keeps nothing", async () => {
    const store = await newStore();
    const broken = (box) => box.files.write("half", "").then(() => Promise.reject(new Error("broken")));
    const setup = vi.fn((box) => box.run("sleep 0.02; echo once >> log"));
    const failed = createSandbox({ store, key: "k", setup: broken }).catch(({ message }) => message);
    const boxes = await Promise.all(Array.from({ length: 5 }, () => createSandbox({ store, key: "k", setup })));
    expect(await failed).toBe("broken");
    expect(boxes.map(({ created }) => created)).toEqual([true, false, false, false, false]);
    await Promise.all(boxes.map((box) => box.close()));
    const later = await createSandbox({ store, key: "k", setup });
    expect((await later.run("cat *")).stdout).toBe("once\n");
    expect(setup).toHaveBeenCalledOnce();
    await later.close();
  });

  test("handles in a page share a sandbox, under one policy", async () => {
    const options = { store: await newStore(), key: "k", readOnly: ["a", "b"] };
    const [first, second] = [
      await createSandbox(options),
      await createSandbox({ ...options, readOnly: ["/workspace/b", "a"] }),
    ];
    await expect(createSandbox({ ...options, readOnly: [] })).rejects.toMatchObject({
      code: "locked",
      message: expect.stringContaining("readOnly"),
    });
    await first.start("sleep 99", { name: "job" });
    const running = first.run("sleep 99");
    await first.files.write("f", "shared");
    await first.close();
    expect([(await running).stoppedBy, first.state, second.state]).toEqual(["abort", "closed", "running"]);
    expect([await second.files.read("f"), (await second.processes())[0].status]).toEqual(["shared", "running"]);
    const third = await createSandbox(options);
    await third.destroy();
    expect(second.state).toBe("closed");
    expect(await listSandboxes({ store: options.store })).toEqual([]);
  });

  test("sandboxes are listed by label, reaped when unused, and end with their lifetime", async () => {
    const store = await newStore();
    const open = (key, team, more) => createSandbox({ store, key, labels: { team }, ...more });
    const keysOf = (infos) => infos.map(({ key }) => key).sort();
    for (const [key, team] of [
      ["old", "x"],
      ["other", "y"],
    ])
      await (await open(key, team)).close();
    const [live, keyless] = [await open("live", "x"), await open(undefined, "x")];
    expect(keysOf(await listSandboxes({ store, labels: { team: "x" } }))).toEqual(["live", "old", undefined]);
    expect(await reapSandboxes({ store, olderThanMs: 60_000 })).toEqual([]);
    expect(keysOf(await reapSandboxes({ store, olderThanMs: 0, labels: { team: "x" } }))).toEqual(["old"]);
    await Promise.all([live.destroy(), keyless.close()]);
    await (await open("stored", "z", { lifetimeMs: 700 })).close();
    const brief = await open("brief", "z", { lifetimeMs: 700 });
    expect((await brief.run("sleep 99")).stoppedBy).toBe("abort");
    expect(brief.state).toBe("closed");
    const reborn = await open("stored", "z");
    expect([reborn.created, keysOf(await listSandboxes({ store }))]).toEqual([true, ["other", "stored"]]);
    await reborn.close();
  });
});

describe("what a local store keeps", () => {
  test("is only what changed, and only while something needs it", async () => {
    const { store, size, records } = await rawStore();
    const files = Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`f${n}`, noise(300, n)]));
    const box = await createSandbox({
      store,
      key: "k",
      files: { ...files, big: noise(1_000_000), secret: "a secret of the sandbox" },
    });
    const { id } = await box.snapshot();
    const full = await size();
    expect(full).toBeLessThan(1_800_000);
    await box.run("echo changed > f7; echo more >> big; rm secret");
    const kept = await box.snapshot();
    expect((await size()) - full).toBeLessThan(60_000);
    await box.destroy();
    await store.snapshots.delete(id);
    expect(Object.values(await records()).some((bytes) => new TextDecoder().decode(bytes).includes("a secret"))).toBe(
      false,
    );
    expect((await run("cat f7", { store, from: kept.id })).stdout).toBe("changed\n");
    await store.snapshots.delete(kept.id);
    expect(await size()).toBeLessThan(1000);
  });

  test("does not grow as a sandbox rewrites its files", async () => {
    const { store, size } = await rawStore();
    const box = await createSandbox({ store, key: "k" });
    const bytes = noise(1_000_000);
    for (let round = 0; round < 30; round++) await box.files.write("f", bytes.subarray(round));
    expect(await size()).toBeLessThan(12_000_000);
    await box.close();
  });

  test("is durable once a write or a run has resolved", async () => {
    const raw = await rawStore();
    const box = await createSandbox({ store: raw.store, key: "k" });
    for (const change of [
      () => box.files.write("f", "written"),
      () => box.run("printf ran > f"),
      () => box.run("printf stopped > f; sleep 9", { timeoutMs: 100 }),
    ]) {
      await change();
      const twin = await createSandbox({ store: (await raw.copy()).store, key: "k" });
      expect(await twin.files.read("f")).toBe(await box.files.read("f"));
      await twin.close();
    }
    await box.close();
  });

  test("gives corrupt for damaged content, loses nothing else, and is mended by saving it again", async () => {
    const raw = await rawStore();
    const box = await createSandbox({ store: raw.store, files: { shared: "in both", precious: "will be damaged" } });
    await box.snapshot({ tag: "hit" });
    const copy = await box.export();
    await box.files.remove("precious");
    await box.snapshot({ tag: "spared" });
    const { store } = await raw.copy((records) => {
      for (const bytes of Object.values(records)) {
        const at = new TextDecoder("latin1").decode(bytes).indexOf("will be damaged");
        if (at >= 0) bytes[at] ^= 1;
      }
    });
    await expect(createSandbox({ store, from: "hit" })).rejects.toMatchObject({
      code: "corrupt",
      message: expect.stringContaining("precious"),
    });
    expect((await run("cat *", { store, from: "spared" })).stdout).toBe("in both");
    await store.snapshots.import(copy);
    expect((await run("cat precious", { store, from: "hit" })).stdout).toBe("will be damaged");
  });

  test("of a newer version is refused, and left untouched", async () => {
    const raw = await rawStore();
    await raw.put("format", new TextEncoder().encode('{"format":"sandglass-store","version":2}'));
    const [{ store }, before] = [raw, await raw.records()];
    const box = await createSandbox({ store });
    for (const call of [
      box.snapshot(),
      store.snapshots.list(),
      createSandbox({ store, key: "k" }),
      reapSandboxes({ store, olderThanMs: 0 }),
    ].map(failure)) {
      expect(await call).toBe("unsupported");
    }
    expect(await raw.records()).toEqual(before);
  });

  test("in version 1 opens", async () => {
    const raw = await rawStore();
    for (const [key, text] of Object.entries(sample)) await raw.put(key, inflate(fromBase64(text)));
    const { store } = raw;
    const [{ id, tags }] = await store.snapshots.list();
    expect(tags).toEqual(["lesson"]);
    const line = "stat -c '%a %h' same; cat link ~/.rc; ls many | wc -l; wc -c < sparse; tail -c 4 sparse";
    const expected = "750 2\nhi\nrc\n40\n65540\nend\n";
    expect((await run(line, { store, from: "lesson" })).stdout).toBe(expected);
    expect((await memoryStore().snapshots.import(await store.snapshots.export(id))).id).toBe(id);
    const box = await createSandbox({ store, key: "student" });
    expect((await box.run(`${line}; stat -c %Y later`)).stdout).toBe(`${expected}1000\n`);
    expect((await box.files.changes()).modified).toEqual(["later"]);
    expect(await listSandboxes({ store })).toMatchObject([{ key: "student", labels: { course: "a" } }]);
    await box.close();
  });

  test("in version 1 gives back an audit log that has pages, and goes on with it", async () => {
    const raw = await rawStore();
    for (const [key, text] of Object.entries(auditSample)) await raw.put(key, inflate(fromBase64(text)));
    expect(Object.keys(auditSample).filter((key) => key.startsWith("audit/"))).toHaveLength(2);
    const box = await createSandbox({ store: raw.store, key: "audited" });
    await box.files.write("last", "");
    const events = await box.audit();
    const lines = Array.from({ length: 20 }, (_, n) => `: ${n} ${"x".repeat(2000)}`);
    expect(events.map(({ detail }) => detail.command ?? detail.action)).toEqual([
      "create",
      ...lines,
      "close",
      "open",
      "write",
    ]);
    expect(events[1]).toMatchObject({
      sandboxId: box.id,
      labels: { course: "a" },
      type: "run",
      detail: { exitCode: 0 },
    });
    await box.close();
  });

  test.runIf(isBrowser)("when it is full gives quota, and the sandbox is saved once there is room", async () => {
    const raw = await rawStore();
    const box = await createSandbox({ store: raw.store, key: "k", files: { f: "old" } });
    const put = vi.spyOn(IDBObjectStore.prototype, "put").mockImplementation(() => {
      throw new DOMException("full", "QuotaExceededError");
    });
    const codes = [
      await failure(box.files.write("f", "new")),
      await failure(box.snapshot()),
      await failure(box.close()),
    ];
    put.mockRestore();
    expect([codes, box.state]).toEqual([["quota", "quota", "quota"], "running"]);
    const twin = await createSandbox({ store: (await raw.copy()).store, key: "k" });
    expect(await twin.files.read("f")).toBe("old");
    await Promise.all([twin.close(), box.close()]);
    const again = await createSandbox({ store: raw.store, key: "k" });
    expect(await again.files.read("f")).toBe("new");
    await again.close();
  });

  test("when it cannot be opened gives unavailable, and a sandbox without a key still works", async () => {
    const raw = await rawStore();
    const refuse = () => {
      throw new DOMException("denied", "SecurityError");
    };
    const open = isBrowser
      ? vi.spyOn(IDBFactory.prototype, "open").mockImplementation(refuse)
      : await raw.put("locks", new Uint8Array(1));
    const box = await createSandbox({ store: raw.store });
    const codes = [await failure(box.snapshot()), await failure(createSandbox({ store: raw.store, key: "k" }))];
    open?.mockRestore();
    expect([codes, (await box.run("true")).ok]).toEqual([["unavailable", "unavailable"], true]);
  });
});

describe("hibernation", () => {
  const server = "echo started >> starts; echo up; sleep 99";

  test("pause stops all processes, and the next call restarts the named ones", async () => {
    const box = await createSandbox();
    await box.start(server, { name: "web", ready: { log: /up/ } });
    await box.start("sleep 99");
    await (await box.start("sleep 99", { name: "stopped" })).stop();
    const running = box.run("sleep 99");
    await box.pause();
    expect([box.state, (await running).stoppedBy]).toEqual(["paused", "abort"]);
    expect((await box.run("wc -l < starts")).stdout).toBe("2\n");
    expect([box.state, ...(await box.processes()).map(({ status }) => status)]).toEqual([
      "running",
      "running",
      "exited",
      "exited",
    ]);
    await Promise.all([box.pause(), box.resume(), box.pause(), box.pause()]);
    await box.resume();
    expect((await box.processes())[0].status).toBe("running");
    await box.close();
  });

  test("a sandbox pauses when idle, but not during a call", async () => {
    const box = await createSandbox({ idleTimeoutMs: 150 });
    await box.start(server, { name: "web", ready: { log: /up/ } });
    expect((await box.run("sleep 0.4")).ok).toBe(true);
    expect(box.state).toBe("running");
    await vi.waitFor(() => expect(box.state).toBe("paused"), 5000);
    expect((await box.process("web").logs()).text).toBe("up\nup\n");
    await box.close();
  });
});

test("a named pipe is still one after a snapshot and an export", async () => {
  await using box = await createSandbox({ store: memoryStore() });
  await box.run("mkfifo line");
  const use = "echo hi > line & cat line; stat -c %F line";
  const { id } = await box.snapshot();
  await box.run("rm line");
  await box.restore(id);
  expect((await box.run(use)).output).toBe("hi\nfifo\n");
  expect((await run(use, { from: await box.export() })).output).toBe("hi\nfifo\n");
  await expect(box.files.write("line", "x")).rejects.toThrow(/named pipe/);
});
