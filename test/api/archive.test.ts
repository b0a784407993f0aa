import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import fc from "fast-check";
import { packTar } from "modern-tar";
import { inflate } from "pako";
import { createSandbox, type Sandbox, SandboxError } from "sandglass";
import { describe, expect, onTestFinished, test } from "vitest";
import samples from "../samples/archives.json";
import { fromBase64 } from "../support/raw-store.ts";

async function sandbox(options?: Parameters<typeof createSandbox>[0]): Promise<Sandbox> {
  const box = await createSandbox(options);
  onTestFinished(() => box.destroy());
  return box;
}

const js = (code: string) => ({ language: "javascript", code }) as const;

test("zeros are no archive, and restoring them changes nothing", async () => {
  const box = await createSandbox({ files: { kept: "" } });
  for (const length of [1, 1024, 5000, 10_240])
    await expect(box.restore(new Uint8Array(length))).rejects.toMatchObject({ code: "corrupt" });
  expect(await box.files.exists("kept")).toBe(true);
});

test("equal files export to equal bytes, however they came about", async () => {
  const first = await sandbox({ files: { "d/a": "one two", b: "" } });
  const second = await sandbox({ files: { b: "old", "d/a": "one", "/tmp/scratch": "x" } });
  await second.run(js('const fs = require("fs"); fs.appendFileSync("d/a", " two"); fs.truncateSync("b");'));
  expect(await second.export()).toEqual(await first.export());
});

test("a sandbox made from an export runs its files, links and modes", async () => {
  const origin = await sandbox({ files: { "lib/é.js": "module.exports = 42;" } });
  await origin.files.symlink("lib/é.js", "answer.js");
  await origin.files.write("/home/user/secret", "s", { mode: 0o400 });
  const copy = await sandbox({ from: await origin.export(), files: { extra: "e" } });
  expect((await copy.run(js('console.log(require("./answer.js"))'))).stdout).toBe("42\n");
  expect([(await copy.files.stat("/home/user/secret")).mode, await copy.files.read("extra")]).toEqual([0o400, "e"]);
});

test("restore rolls back what a guest did, for the next guest too", async () => {
  const box = await sandbox({ files: { a: "before" } });
  const saved = await box.export();
  await box.run(js('const fs = require("fs"); fs.writeFileSync("a", "after"); fs.mkdirSync("new");'));
  await box.restore(saved);
  const result = await box.run(
    js('const fs = require("fs"); console.log(fs.readdirSync("."), fs.readFileSync("a", "utf8"));'),
  );
  expect(result.stdout).toBe("[ 'a' ] before\n");
});

test("a damaged or oversized archive changes nothing", async () => {
  const bytes = await (await sandbox({ files: { big: "x".repeat(2000) } })).export();
  const box = await sandbox({ files: { mine: "kept" }, diskBytes: 1000 });
  await expect(box.restore(bytes.subarray(0, -1))).rejects.toMatchObject({ code: "corrupt" });
  await expect(box.restore(bytes)).rejects.toMatchObject({ code: "quota" });
  expect(await box.files.read("mine")).toBe("kept");
});

test("an ordinary tar is unpacked in /workspace", async () => {
  const box = await sandbox({ from: await packTar([{ header: { name: "src/a.txt", size: 2 }, body: "hi" }]) });
  expect(await box.files.read("src/a.txt")).toBe("hi");
});

// The samples named after a tool were made by it. Those named "layout" were put together to match what that system writes.
describe("archives as people make them", () => {
  const open = (name) => sandbox({ from: fromBase64(samples[name]) });
  const paths = async (box) =>
    (await box.files.list(".", { recursive: true })).map(({ path }) => path.slice("/workspace/".length));
  const refusal = (from, options) =>
    createSandbox({ from, ...options }).then(
      () => "opened",
      (error) => (error instanceof SandboxError ? error.code : error),
    );

  async function zipOf(...entries) {
    const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, dataDescriptor: false });
    for (const [name, bytes, options] of entries) await writer.add(name, new Uint8ArrayReader(bytes), options);
    return writer.close();
  }

  test.each(Object.keys(samples).filter((name) => /ZIP|^(BSD|GNU)/.test(name)))("%s", async (name) => {
    const box = await open(name);
    const deep = `dossier été/${"long".repeat(30)}`;
    expect(await paths(box)).toEqual(["dossier été", deep, `${deep}/日本語.txt`, "empty", "link", "numbers", "run.sh"]);
    expect((await box.run("cat d*/l*/*; readlink link; stat -c %a run.sh; tail -1 numbers")).stdout).toBe(
      "deep\nrun.sh\n755\n300\n",
    );
  });

  test("Windows' backslashes and code page, and macOS's resource forks", async () => {
    const windows = await open("Windows layout");
    expect([await paths(windows), await windows.files.read("src/café.txt")]).toEqual([
      ["src", "src/café.txt"],
      "a\r\n",
    ]);
    expect(await paths(await open("Finder layout"))).toEqual(["p", "p/日.txt"]);
    expect(await paths(await open("macOS tar layout"))).toEqual(["._mine", "a"]);
  });

  test.each(["encrypted", "bzip2"])("a zip that is %s is named as such", async (name) => {
    expect(await refusal(fromBase64(samples[name]))).toBe("unsupported");
  });

  test("no entry of a zip lands outside /workspace", async () => {
    const text = (value) => new TextEncoder().encode(value);
    const renamed = async (name, options) => {
      const bytes = await zipOf(["XXXXXXXX", text("x"), options]);
      for (let at = 0; at < bytes.length; at++)
        if (bytes.subarray(at, at + 8).every((byte) => byte === 88)) bytes.set(text(name), at);
      return bytes;
    };
    expect(await refusal(await renamed("../tmp/x"))).toBe("corrupt");
    expect(await refusal(await renamed("..\\tmp\\x", { msDosCompatible: true }))).toBe("corrupt");
    expect(await refusal(await zipOf(["l", text("/tmp"), { unixMode: 0o120777 }], ["l/x", text("x")]))).toBe("corrupt");
    expect(await paths(await sandbox({ from: await renamed("/tmp/a/x") }))).toEqual(["tmp", "tmp/a", "tmp/a/x"]);
  });

  test("a zip past a limit is refused from its directory, and one that understates its size is corrupt", async () => {
    const bomb = await zipOf(["zeros", new Uint8Array(20_000_000)]);
    // Whatever inflated this would find it damaged.
    expect(await refusal(bomb.slice().fill(255, 100, 200), { diskBytes: 1000 })).toBe("quota");
    const view = new DataView(bomb.buffer);
    for (let at = 0; at + 4 <= bomb.length; at++)
      if (view.getUint32(at, true) === 20_000_000) view.setUint32(at, 10, true);
    expect(await refusal(bomb, { diskBytes: 1000 })).toBe("corrupt");
    expect(await refusal(fromBase64(samples["Info-ZIP"]), { maxFiles: 3 })).toBe("quota");
  });

  test("seeded damage gives only clean errors", async () => {
    const originals = Object.values(samples)
      .map(fromBase64)
      .map((bytes) => (bytes[0] === 0x1f ? inflate(bytes) : bytes));
    const edits = fc.array(fc.tuple(fc.nat(9999), fc.oneof(fc.nat(255), fc.constantFrom(0, 255, 47, 46))), {
      minLength: 1,
      maxLength: 6,
    });
    const outcomes = new Set();
    for (const [original, changes, cut] of fc.sample(fc.tuple(fc.constantFrom(...originals), edits, fc.nat(9)), {
      seed: 6,
      numRuns: 500,
    })) {
      const bytes = original.slice(0, cut === 0 ? changes[0][0] : undefined);
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      outcomes.add(await refusal(bytes));
    }
    expect(["opened", "corrupt", "quota", "unsupported", "invalid_argument"]).toEqual(
      expect.arrayContaining([...outcomes]),
    );
    expect([...outcomes]).toEqual(expect.arrayContaining(["opened", "corrupt"]));
  });
});
