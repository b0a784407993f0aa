import fc from "fast-check";
import { createSandbox, memoryStore } from "sandglass";
import { expect, test } from "vitest";
import { js } from "../support/guests.ts";

// Every call is made without awaiting the one before, and must give what a plain model gives for that order.

const name = fc.constantFrom("a", "b");
const call = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(fc.constantFrom("write", "write", "edit", "remove", "rename"), name) },
  { weight: 3, arbitrary: fc.tuple(fc.constantFrom("read", "exists", "stat", "list", "search", "changes"), name) },
  {
    weight: 4,
    arbitrary: fc.tuple(
      fc.constantFrom("fork", "export", "snapshot", "restore", "unpack", "mark", "pause", "resume", "start", "audit"),
      name,
    ),
  },
);

const filesOf = async (box) => {
  const entries = await box.files.list();
  return Object.fromEntries(
    await Promise.all(entries.map(async ({ path }) => [path.at(-1), await box.files.read(path)])),
  );
};

async function play(calls, { key, isLive }) {
  const store = memoryStore();
  const box = await createSandbox({ store, key, files: { a: "<first>" } });
  const archive = await box.export();
  await box.snapshot({ tag: "t" });
  // While a process lives, writes go through its worker.
  if (isLive) await box.start("sleep 1000", { name: "live" });
  const first = { a: "<first>" };
  let model = first;
  let tagged = first;
  let writes = 0;
  const steps = {
    write(file, step) {
      model = { ...model, [file]: `<${step}>` };
      writes++;
      return [box.files.write(file, model[file]), undefined];
    },
    edit(file, step) {
      const exists = file in model;
      if (exists) model = { ...model, [file]: model[file].replace("<", `<${step}.`) };
      writes += Number(exists);
      return [box.files.edit(file, { find: "<", replace: `<${step}.` }), exists ? undefined : "file_not_found"];
    },
    remove(file) {
      const { [file]: old, ...rest } = model;
      model = rest;
      return [box.files.remove(file), old ? undefined : "file_not_found"];
    },
    rename(file) {
      const other = file === "a" ? "b" : "a";
      const old = model[file];
      if (old) model = { [other]: old };
      writes += Number(!!old);
      return [box.files.rename(file, other), old ? undefined : "file_not_found"];
    },
    read: (file) => [box.files.read(file), model[file] ?? "file_not_found"],
    exists: (file) => [box.files.exists(file), file in model],
    stat: (file) => [box.files.stat(file).then(({ size }) => size), model[file]?.length ?? "file_not_found"],
    list: () => [box.files.list().then(({ length }) => length), Object.keys(model).length],
    search: () => [
      box.files.search("<").then((found) => found.map(({ text }) => text).sort()),
      Object.values(model).sort(),
    ],
    changes: () => [
      box.files.changes({ since: "t" }).then(({ added, modified }) => [...added, ...modified].sort()),
      Object.keys(model)
        .filter((file) => model[file] !== tagged[file])
        .sort(),
    ],
    fork: () => [box.fork().then(filesOf), model],
    export: () => [
      box
        .export()
        .then((from) => createSandbox({ from }))
        .then(filesOf),
      model,
    ],
    snapshot() {
      tagged = model;
      return [
        box
          .snapshot({ tag: "t" })
          .then(({ id }) => createSandbox({ store, from: id }))
          .then(filesOf),
        model,
      ];
    },
    restore() {
      model = tagged;
      return [box.restore("t"), undefined];
    },
    unpack() {
      model = first;
      return [box.restore(archive), undefined];
    },
    mark: () => [box.files.mark().then((mark) => typeof mark), "string"],
    pause: () => [box.pause(), undefined],
    resume: () => [box.resume(), undefined],
    // A restore or a pause may stop it before it is ready.
    start: () => [
      box.start("sleep 1000").then(
        () => {},
        () => {},
      ),
      undefined,
    ],
    audit: () => [
      box.audit().then((events) => events.filter(({ detail }) => detail.action === "write").length),
      writes,
    ],
  };
  const made = calls.map(([kind, file], step) => steps[kind](file, step));
  const outcomes = Promise.all(made.map(([promise]) => promise.catch((error) => error.code ?? error)));
  const last = box.fork();
  await box.close();
  expect(await outcomes).toEqual(made.map(([, expected]) => expected));
  expect(await filesOf(await last)).toEqual(model);
  if (key) expect(await filesOf(await createSandbox({ store, key }))).toEqual(model);
}

test("calls take effect in the order made", async () => {
  const setting = fc.record({ key: fc.constantFrom(undefined, "k"), isLive: fc.boolean() });
  await fc.assert(fc.asyncProperty(fc.array(call, { minLength: 4, maxLength: 14 }), setting, play), {
    seed: 15,
    numRuns: 80,
  });
});

test("a run, a cell and a terminal's keys see the calls before them, and a restore stops those before it", async () => {
  const box = await createSandbox({ files: { f: "old" } });
  const archive = await box.export();
  const cells = await box.interpreter("javascript");
  const before = [
    box.run(js("setTimeout(() => {}, 1e6)")),
    cells.run("await new Promise((r) => setTimeout(r, 1e6))"),
    cells.run("fs.writeFileSync('g', '')"),
  ];
  void box.restore(archive);
  void box.files.write("f", "new");
  const after = [box.run("cat f"), cells.run("console.log(require('fs').readdirSync('.').join())")];
  expect((await Promise.all(before)).map(({ stoppedBy }) => stoppedBy)).toEqual(["abort", "abort", "abort"]);
  expect((await Promise.all(after)).map(({ stdout }) => stdout)).toEqual(["new", "f\n"]);
  const terminal = await box.terminal({ cols: 80, rows: 24 });
  void box.export();
  void box.files.changes();
  void box.files.write("code", "exit 7");
  terminal.write(". ./code\r");
  expect(await terminal.exited).toBe(7);
  await box.close();
});
