import { createSandbox, type Sandbox } from "sandglass";
import { describe, expect, onTestFinished, test, vi } from "vitest";

async function sandbox(options?: Parameters<typeof createSandbox>[0]): Promise<Sandbox> {
  const box = await createSandbox(options);
  onTestFinished(() => box.destroy());
  return box;
}

const js = (code: string) => ({ language: "javascript", code }) as const;
const pathsOf = (entries: { path: string }[]) => entries.map(({ path }) => path.replace("/workspace/", ""));
const failsWith = (call: Promise<unknown>, code: string) =>
  expect(call).rejects.toMatchObject({ name: "SandboxError", code, hint: expect.stringMatching(/\w/) });

describe("read and write", () => {
  test("text comes back exactly, and parents are made", async () => {
    const { files } = await sandbox();
    await files.write("a/b/c.txt", "\ufeffhé\r\n😀\0", { mode: 0o600 });
    expect(await files.read("/workspace/a/./b/../b/c.txt")).toBe("\ufeffhé\r\n😀\0");
    expect(await files.stat("a/b/c.txt")).toMatchObject({
      path: "/workspace/a/b/c.txt",
      type: "file",
      size: 13,
      mode: 0o600,
    });
  });

  test("bytes are copied in and out", async () => {
    const { files } = await sandbox();
    const bytes = Uint8Array.of(9, 0, 255, 9);
    const written = files.write("data", bytes.subarray(1, 3));
    bytes.fill(1);
    await written;
    (await files.read("data", { as: "bytes" })).fill(2);
    expect(await files.read("data", { as: "bytes" })).toEqual(Uint8Array.of(0, 255));
  });

  test("a map is written whole or not at all", async () => {
    const { files } = await sandbox({ files: { kept: "old" }, diskBytes: 100 });
    await failsWith(files.write({ kept: "new", "dir/big": "x".repeat(100) }), "quota");
    await failsWith(files.write({ first: "", "kept/child": "" }), "not_directory");
    expect(pathsOf(await files.list())).toEqual(["kept"]);
    expect(await files.read("kept")).toBe("old");
  });

  test("names that objects have are ordinary", async () => {
    const { files } = await sandbox({ files: JSON.parse('{ "__proto__": "p" }') });
    expect([await files.read("__proto__"), await files.exists("constructor")]).toEqual(["p", false]);
  });
});

test("edit replaces one literal match and leaves every other byte", async () => {
  const { files } = await sandbox({ files: { latin1: Uint8Array.of(0xe9, 0x61, 0x80), twice: "aaa" } });
  await files.edit("latin1", { find: "a", replace: "$&" });
  expect(await files.read("latin1", { as: "bytes" })).toEqual(Uint8Array.of(0xe9, 0x24, 0x26, 0x80));
  await failsWith(files.edit("twice", { find: "aa", replace: "" }), "edit_not_unique");
  await failsWith(files.edit("twice", { find: "b", replace: "" }), "edit_not_found");
});

test("list walks, filters and does not enter links", async () => {
  const { files } = await sandbox({ files: { "b.js": "", "a/.c.js": "", "a/d.txt": "" } });
  await files.symlink(".", "loop");
  expect(pathsOf(await files.list())).toEqual(["a", "b.js", "loop"]);
  expect(pathsOf(await files.list(".", { recursive: true }))).toEqual(["a", "a/.c.js", "a/d.txt", "b.js", "loop"]);
  expect(pathsOf(await files.list(".", { glob: "*.js" }))).toEqual(["b.js"]);
  expect(pathsOf(await files.list(".", { glob: "**/*.js" }))).toEqual(["a/.c.js", "b.js"]);
  expect(pathsOf(await files.list("a", { glob: "*.{txt,md}" }))).toEqual(["a/d.txt"]);
  expect((await files.stat("loop")).type).toBe("symlink");
});

test("search finds literal text by line", async () => {
  const { files } = await sandbox({
    files: { "a.js": "x\r\nf(.*) f(.*)\r\n\nf(.*)", "d/b.md": "f(.*)", bin: "f(.*)\0" },
  });
  expect(await files.search("f(.*)")).toEqual([
    { path: "/workspace/a.js", line: 2, text: "f(.*) f(.*)" },
    { path: "/workspace/a.js", line: 4, text: "f(.*)" },
    { path: "/workspace/d/b.md", line: 1, text: "f(.*)" },
  ]);
  expect(pathsOf(await files.search("f(", { glob: "*.md" }))).toEqual(["d/b.md"]);
  expect(await files.search("f(", { path: "a.js", maxMatches: 1 })).toHaveLength(1);
});

test("mkdir, rename and remove; removing a link spares its target", async () => {
  const { files } = await sandbox({ files: { "keep/f": "x" } });
  await files.mkdir("a/b");
  await files.mkdir("a/b");
  await files.symlink("../../keep", "a/b/link");
  await files.rename("a", "c");
  expect(await files.read("c/b/link/f")).toBe("x");
  await files.remove("c", { recursive: true });
  expect(pathsOf(await files.list(".", { recursive: true }))).toEqual(["keep", "keep/f"]);
});

test("each mistake has its code", async () => {
  const { files } = await sandbox({ files: { "d/f": "" } });
  await failsWith(files.read("missing"), "file_not_found");
  await failsWith(files.remove("missing"), "file_not_found");
  await failsWith(files.read("d"), "is_directory");
  await failsWith(files.write("d", ""), "is_directory");
  await failsWith(files.list("d/f"), "not_directory");
  await failsWith(files.mkdir("d/f"), "file_exists");
  await failsWith(files.remove("d"), "not_empty");
  await failsWith(files.remove("/workspace", { recursive: true }), "permission_denied");
  await failsWith(files.write("/dev/new", ""), "permission_denied");
  await failsWith(files.rename("d", "d/inside"), "invalid_argument");
  await failsWith(files.read("a\0b"), "invalid_argument");
  await failsWith(files.write("n".repeat(256), ""), "invalid_argument");
  await failsWith(files.write("n", 5 as never), "invalid_argument");
  await failsWith(files.list(".", { recursiv: true } as never), "invalid_argument");
  expect(pathsOf(await files.list(".", { recursive: true }))).toEqual(["d", "d/f"]);
});

test("watch hears the API and guests below its path, whatever another listener throws", async () => {
  const box = await sandbox();
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const events: string[] = [];
  box.files.watch(".", () => {
    throw new Error("faulty listener");
  });
  const stop = box.files.watch("src", ({ type, path }) => events.push(`${type} ${path}`));
  await box.files.write({ "src/a": "1", "src2/b": "" });
  await box.run(js('require("fs").appendFileSync("src/a", "2")'));
  await box.files.remove("src/a");
  stop();
  await box.files.write("src/late", "");
  expect(events).toEqual([
    "added /workspace/src",
    "added /workspace/src/a",
    "modified /workspace/src/a",
    "removed /workspace/src/a",
  ]);
  expect(logged).toHaveBeenCalled();
});

test("a guest that fills the disk gets ENOSPC, and can recover", async () => {
  const box = await sandbox({ diskBytes: 1000 });
  const result = await box.run(
    js(`const fs = require("fs");
      try { fs.writeFileSync("big", "x".repeat(1001)); } catch (error) { console.log(error.code); }
      fs.writeFileSync("big", "small");`),
  );
  expect([result.stdout, result.ok, await box.files.read("big")]).toEqual(["ENOSPC\n", true, "small"]);
});

test("a fork and its origin go their own ways", async () => {
  const box = await sandbox({ files: { log: "start" } });
  const fork = await box.fork();
  onTestFinished(() => fork.destroy());
  await Promise.all([box, fork].map((each, index) => each.run(js(`require("fs").appendFileSync("log", " ${index}")`))));
  expect([await box.files.read("log"), await fork.files.read("log")]).toEqual(["start 0", "start 1"]);
});

test("a destroyed sandbox says that it is closed", async () => {
  const box = await createSandbox();
  await box.destroy();
  await failsWith(box.files.exists("a"), "closed");
  await failsWith(box.files.write("a", ""), "closed");
});

test("large files reach a worker whole, and before the calls that follow the run", async () => {
  const box = await sandbox();
  const bytesOf = (seed) => Uint8Array.from({ length: 5 << 20 }, (_, index) => (index % 251) + seed);
  await box.files.write("a", bytesOf(0));
  await box.files.write("b", bytesOf(1));
  const copying = box.run("cat a b > both");
  await box.files.write("small", "text");
  expect((await copying).ok).toBe(true);
  const both = await box.files.read("both", { as: "bytes" });
  expect(both.length).toBe(10 << 20);
  expect(both.every((byte, index) => byte === ((index % (5 << 20)) % 251) + Number(index >= 5 << 20))).toBe(true);
  expect((await box.run("cat small")).stdout).toBe("text");
});
