import { packTar } from "modern-tar";
import { createSandbox, type Sandbox } from "sandglass";
import { expect, onTestFinished, test } from "vitest";

async function sandbox(options?: Parameters<typeof createSandbox>[0]): Promise<Sandbox> {
  const box = await createSandbox(options);
  onTestFinished(() => box.destroy());
  return box;
}

const js = (code: string) => ({ language: "javascript", code }) as const;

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
