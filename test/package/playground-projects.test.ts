import { expect, test } from "vitest";
import { fromFragment } from "../../demo/projects/link.ts";
import { eventually, startPlayground } from "../support/playground.ts";

const { user, page } = await startPlayground();

test("a shared project keeps its empty folders, links, modes and limits, and so runs as it did", async () => {
  await user.load({
    "main.sh": "./tool > out/said; cat out/said alias; readlink nowhere",
    tool: "#!/bin/bash\necho ran",
    real: "linked\n",
  });
  await page.getByLabel("Time limit").selectOption({ label: "of 30 s" });
  await user.shell("mkdir out; chmod +x tool; ln -s real alias; ln -s '../no such' nowhere");
  await user.tree().toContain("nowhere");
  await user.follow(await user.share(), "(shared)");
  await user.run();
  await user.screen().toContain("ran\nlinked\n../no such");
  expect(await page.getByLabel("Time limit").inputValue()).toBe("30000");
});

test("a link leaves out only those packages that npm can fetch again", async () => {
  await user.load({ "package-lock.json": "{}", "node_modules/a/index.js": "", "own/node_modules/b/index.js": "" });
  const { files, folders } = await fromFragment(await user.share());
  expect([Object.keys(files), folders]).toEqual([["own/node_modules/b/index.js", "package-lock.json"], []]);
});

test("a tag in use moves only when the user agrees", async () => {
  const tags = () =>
    eventually(() =>
      page
        .locator(".snapshots li")
        .evaluateAll((all) => all.map((item) => item.querySelector(".tag")?.textContent ?? "")),
    );
  await user.load({ "a.txt": "first" });
  await user.editor.fill("second");
  await user.tab("Snapshots");
  await page.getByLabel("Tag", { exact: true }).fill("original");
  await user.press("Take snapshot");
  await page.getByRole("dialog", { name: "Move the tag “original”?" }).waitFor();
  await user.press("Cancel");
  await tags().toEqual(["original"]);
  await user.press("Take snapshot");
  await user.press("Move tag");
  await tags().toEqual(["original", ""]);
  await user.button(/^Tag /).last().click();
  await user.answer("original");
  await user.press("Move tag");
  await tags().toEqual(["", "original"]);
});

test("Diff tells of the commits, folders and outside files that Restore would remove", async () => {
  const diff = async (tag, expected) => {
    await user.tab("Snapshots");
    await user.press(`Diff ${tag}`);
    await user.textOf(page.locator(".dialog-body")).toMatch(expected);
    await page.keyboard.press("Escape");
  };
  await user.load({ "a.txt": "a" });
  await diff("original", /^No file has changed\.$/);
  const commit = "git -c user.name=n -c user.email=n@example.com commit -q --allow-empty -m";
  await user.shell(`git init -q; git add .; ${commit} one; echo done-$?`);
  await user.screen().toContain("done-0");
  await user.tab("Snapshots");
  await page.getByLabel("Tag", { exact: true }).fill("one");
  await user.press("Take snapshot");
  await user.button("Diff one").waitFor();
  await user.shell(`${commit} two; ${commit} three; mkdir out; echo > ~/.profile; echo again-$?`);
  await user.screen().toContain("again-0");
  await diff(
    "one",
    /^Restore would remove 2 git commits in \.git\.\s+Empty folders .*: out\.\s+Files outside .*\.profile\.$/,
  );
});

test("each of 400 files in a folder can be opened", async () => {
  const names = Array.from({ length: 400 }, (_, at) => `f${String(at).padStart(3, "0")}.txt`);
  await user.load(Object.fromEntries(names.map((name) => [name, `text of ${name}`])));
  await page.locator(".entry", { hasText: "100 more files" }).click();
  await page.locator(".entry", { hasText: "f399.txt" }).click();
  await user.textOf(user.editor).toBe("text of f399.txt");
  await page.reload();
  await user.textOf(page.locator(".tree [aria-current]")).toBe("f399.txt");
});
