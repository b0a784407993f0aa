import { createSandbox, memoryStore, run } from "sandglass";
import { describe, expect, onTestFinished, test } from "vitest";
import { isBrowser } from "../support/guests.ts";

describe("changes", () => {
  test("are told since creation, a mark or a snapshot", async () => {
    const box = await createSandbox({ store: memoryStore(), files: { a: "1\n2\n", b: "b\n", same: "s" } });
    await box.files.write("early", "");
    const [mark, { id }] = [await box.files.mark(), await box.snapshot({ tag: "t" })];
    await box.run("echo 3 >> a; rm b; mkdir -p d/e .git; printf c > d/c; printf s > same; touch /tmp/x ~/y .git/HEAD");
    for (const since of [mark, id, "t"]) {
      expect(await box.files.changes({ since })).toMatchObject({ added: ["d/c"], modified: ["a"], removed: ["b"] });
    }
    const { added, patch } = await box.files.changes();
    expect(added).toEqual(["d/c", "early"]);
    expect(patch).toContain("--- a/a\n+++ b/a\n@@ -1,2 +1,3 @@\n 1\n 2\n+3\n");
    expect(await (await box.fork()).files.changes()).toEqual({ added: [], modified: [], removed: [], patch: "" });
    for (const since of ["other", await (await createSandbox()).files.mark()]) {
      await expect(box.files.changes({ since })).rejects.toMatchObject({ code: "not_found" });
    }
  });
});

describe("readOnly", () => {
  const files = { "course/tests/t.txt": "kept", "course/notes": "", "real/data": "kept" };
  const readOnly = ["course/tests", "alias/data", "later/on"];
  async function guarded() {
    const box = await createSandbox({ files, readOnly });
    await box.files.symlink("real", "alias");
    return box;
  }

  test.each([
    "echo x > course/tests/t.txt",
    "echo x >> real/data",
    "touch course/tests/new",
    "touch course/tests/t.txt",
    "mkdir course/tests/d",
    "rm course/tests/t.txt",
    "chmod 777 course/tests/t.txt",
    "truncate -s 0 real/data",
    "sed -i s/k/x/ real/data",
    "mv course/notes course/tests/t.txt",
    "mv course/tests course/gone",
    "mv course gone",
    "rm -r course real",
    "chmod 0 course",
    "ln course/tests/t.txt /tmp/l && echo x > /tmp/l",
    "ln -s /workspace/course/tests /tmp/l && echo x > /tmp/l/t.txt",
    "rm alias",
    "ln -sfn /tmp alias",
    "mv real gone",
    "mkdir later && touch later/on",
    "mkdir -p /tmp/d/on && mv /tmp/d later",
    "ln -s /tmp later",
    `node -e 'fs.writeFileSync("real/data", "x")'`,
    `node -e 'fs.rmSync("course", { recursive: true })'`,
    `node -e 'fs.copyFileSync("course/notes", "real/data")'`,
    `node -e 'fs.fchmodSync(fs.openSync("real/data"), 0)'`,
    `python3 -c 'open("real/data", "r+")'`,
    `python3 -c 'import os; os.rename("course", "gone")'`,
    `python3 -c 'import os; os.truncate("real/data", 0)'`,
    `python3 -c 'import mmap, os; m = mmap.mmap(os.open("real/data", os.O_RDONLY), 4); m[0] = 1; m.flush()'`,
  ])("refuses %s", async (line) => {
    const box = await guarded();
    const described = async () => [
      await box.files.stat("course/tests/t.txt"),
      await box.files.stat("alias/data"),
      await box.files.list("course/tests"),
    ];
    const before = await described();
    expect((await box.run(line)).exitCode).toBe(1);
    expect(await described()).toEqual(before);
    expect((await box.run("cat course/tests/t.txt alias/data; ls later/on")).stdout).toBe("keptkept");
  });

  test("leaves the rest alone, and does not bind the owner", async () => {
    const box = await guarded();
    const line =
      "cp -r course/tests copy && echo x > copy/t.txt && echo x > course/notes && mkdir later && touch later/off real/new && [ ! -w real/data ]";
    expect(await box.run(line)).toMatchObject({ exitCode: 0, stderr: "" });
    await box.files.write("real/data", "changed");
    expect((await (await box.fork()).run("cat real/data; echo x > real/data")).output).toMatch(
      /^changed.*Read-only file system/,
    );
  });

  test("holds for a link that was made before, and for all of /", async () => {
    const source = await createSandbox({ files });
    await source.run("ln course/tests/t.txt outside");
    expect((await run("echo x > outside", { from: await source.export(), readOnly })).ok).toBe(false);
    expect((await run("echo x > /dev/null && ! touch /tmp/x", { readOnly: ["/"] })).ok).toBe(true);
  });
});

// The tests' folders are the origin's private ones, which WebKitGTK does not have.
describe.skipIf(isBrowser && !navigator.storage)("upload and download", () => {
  async function hostFolder() {
    if (isBrowser)
      return (await navigator.storage.getDirectory()).getDirectoryHandle(`test-${Math.random()}`, { create: true });
    const [fs, os] = await Promise.all(["node:fs", "node:os"].map((module) => import(/* @vite-ignore */ module)));
    const folder = fs.mkdtempSync(`${os.tmpdir()}/sandglass-folder-`);
    onTestFinished(() => fs.rmSync(folder, { recursive: true }));
    return folder;
  }
  const paths = async (box) =>
    (await box.files.list(".", { recursive: true })).map(({ path }) => path.slice("/workspace/".length));

  test("carry a folder out and back, less what is ignored", async () => {
    const bytes = Uint8Array.of(0, 255, 10);
    const source = await createSandbox({
      files: { "p/é.bin": bytes, "p/src/a.log": "", "p/src/node_modules/x": "", "p/dist/b": "", other: "" },
    });
    await source.run("mkdir p/empty; ln -s ../é.bin p/src/near; ln -s /workspace/p/é.bin p/src/far; chmod +x p/é.bin");
    const folder = await hostFolder();
    await source.files.download("p", folder);
    await source.files.download("p", folder);
    const box = await createSandbox();
    await box.files.upload(folder, "in", { ignore: ["*.log", "node_modules/", "dist/**"] });
    expect(await paths(box)).toEqual(["in", "in/empty", "in/src", "in/src/far", "in/src/near", "in/é.bin"]);
    for (const path of ["in/é.bin", "in/src/near", "in/src/far"])
      expect(await box.files.read(path, { as: "bytes" })).toEqual(bytes);
    expect((await box.files.stat("in/é.bin")).mode & 0o100).toBe(isBrowser ? 0 : 0o100);
    const small = await createSandbox({ diskBytes: 2 });
    await expect(small.files.upload(folder, ".")).rejects.toMatchObject({ code: "quota" });
    expect(await paths(small)).toEqual([]);
    await expect(box.files.upload(7, ".")).rejects.toMatchObject({ code: "invalid_argument" });
  });

  test.each([
    "ln -s /etc/passwd l",
    "ln -s ../other l",
    "ln -s ../p/f l",
    "ln -s . a; ln -s a/.. l",
    "ln -s missing/../f l",
    "ln -s l l",
  ])("download refuses %s, and writes nothing", async (line) => {
    const [box, folder] = [await createSandbox({ files: { "p/f": "" } }), await hostFolder()];
    await box.run(line, { cwd: "p" });
    await expect(box.files.download("p", folder)).rejects.toMatchObject({
      code: expect.stringMatching(/permission_denied|unsupported/),
    });
    const check = await createSandbox();
    await check.files.upload(folder, ".");
    expect(await paths(check)).toEqual([]);
  });

  test("neither writes through a link that is in its way", async () => {
    const [box, folder] = [
      await createSandbox({ files: { "p/d/f": "new", "p/g": "new", "away/g": "old" } }),
      await hostFolder(),
    ];
    if (!isBrowser) {
      const fs = await import(/* @vite-ignore */ "node:fs".toString());
      const away = await hostFolder();
      for (const [name, target] of [
        ["d", away],
        ["g", `${away}/g`],
      ])
        fs.symlinkSync(target, `${folder}/${name}`);
      await box.files.download("p", folder);
      expect(fs.readdirSync(away)).toEqual([]);
    }
    await box.files.download("p", folder);
    await box.run("mkdir in; ln -s ../away in/d; ln -s ../away/g in/g");
    await box.files.upload(folder, "in");
    expect((await box.run("cat in/d/f in/g away/*")).stdout).toBe("newnewold");
  });
});
