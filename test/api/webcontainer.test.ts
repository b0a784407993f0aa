import { auth, configureAPIKey, WebContainer } from "sandglass/webcontainer";
import { expect, onTestFinished, test } from "vitest";
import { capabilities } from "../support/guests.ts";

const file = (contents) => ({ file: { contents } });
const TREE = {
  "a.txt": file("héllo"),
  link: { file: { symlink: "a.txt" } },
  lib: { directory: { "b.bin": file(Uint8Array.of(0xff, 0)), empty: { directory: {} } } },
};

async function boot(options) {
  const container = await WebContainer.boot(options);
  onTestFinished(() => container.teardown());
  return container;
}

/** What the process has shown so far. */
function screenOf(process) {
  const screen = { text: "", shows: (text) => expect.poll(() => screen.text, { timeout: 20_000 }).toContain(text) };
  const write = (text) => void Object.assign(screen, { text: screen.text + text });
  screen.ended = process.output.pipeTo(new WritableStream({ write }));
  return screen;
}

test("what is mounted is exported again, as a tree or as bytes", async () => {
  const container = await boot();
  await container.mount(TREE);
  expect(await container.export(".")).toEqual(TREE);
  await container.mount(await container.export(".", { format: "binary" }), { mountPoint: "copy" });
  expect(await container.export("copy")).toEqual(TREE);
  expect(await container.export(".", { excludes: ["copy", "lib", "link"], includes: ["lib/*.bin"] })).toEqual({
    "a.txt": TREE["a.txt"],
    lib: { directory: { "b.bin": TREE.lib.directory["b.bin"] } },
  });
});

test("fs is Node's, from the workdir", async () => {
  const container = await boot({ workdirName: "project", coep: "credentialless" });
  const { fs, workdir, sandbox } = container;
  const events = [];
  await container.mount(TREE);
  const watcher = fs.watch("/", (...event) => events.push(event));
  const [made] = await Promise.all([fs.mkdir("x/y", { recursive: true }), fs.writeFile("/x/y/z", "6869", "hex")]);
  await fs.writeFile("a.txt", "new");
  watcher.close();
  await fs.rename("x/y/z", "x/z");
  expect([workdir, made, await sandbox.files.read("/home/project/x/z")]).toEqual([
    "/home/project",
    "/home/project/x",
    "hi",
  ]);
  expect(events).toEqual([
    ["rename", "x"],
    ["change", "a.txt"],
  ]);
  expect([await fs.readFile("link", "utf-8"), await fs.readFile("x/z")]).toEqual(["new", Uint8Array.of(104, 105)]);
  const entries = await fs.readdir("x", { withFileTypes: true });
  expect(entries.map((entry) => [entry.name, entry.isFile(), entry.isDirectory()])).toEqual([
    ["y", false, true],
    ["z", true, false],
  ]);
  const failures = [
    fs.readFile("no"),
    fs.writeFile("no/a", ""),
    fs.mkdir("no/a"),
    fs.rm("no"),
    fs.mkdir("x"),
    fs.rm("x"),
    fs.readdir("a.txt"),
  ];
  const codes = await Promise.all(
    failures.map((failure) => failure.catch(({ code, message }) => message.startsWith(code) && code)),
  );
  expect(codes).toEqual(["ENOENT", "ENOENT", "ENOENT", "ENOENT", "EEXIST", "EISDIR", "ENOTDIR"]);
  await Promise.all([fs.rm("x", { recursive: true }), fs.rm("no", { force: true })]);
  expect(await fs.readdir(".")).toEqual(["a.txt", "lib", "link"]);
});

test("a process has a terminal, with input, a size and an exit code", async () => {
  const container = await boot();
  await container.mount(TREE);
  const script = 'echo "$PWD $N"; read line; stty size; echo "got $line" >&2; exit 3';
  const process = await container.spawn("jsh", ["-c", script], { cwd: "lib", env: { N: 1 } });
  const screen = screenOf(process);
  process.resize({ cols: 100, rows: 30 });
  await screen.shows("/workspace/lib 1\r\n");
  await process.input.getWriter().write("hi\r");
  expect(await process.exit).toBe(3);
  await screen.ended;
  expect(screen.text).toMatch(/30 100\r\ngot hi\r\n$/);
  const quiet = await container.spawn("no-such-program", { output: false });
  expect([await quiet.exit, (await quiet.output.getReader().read()).done]).toEqual([127, true]);
});

test("jsh is an interactive shell", async () => {
  const shell = await (await boot()).spawn("jsh", { terminal: { cols: 60, rows: 10 } });
  const screen = screenOf(shell);
  const keys = shell.input.getWriter();
  await keys.write("echo $((6 * 7))\r");
  await screen.shows("42\r\n");
  await keys.write("exit 5\r");
  expect(await shell.exit).toBe(5);
});

test("ports are announced, a kill closes them, and a limit is an error", async () => {
  const container = await boot();
  const events = [];
  container.on("port", (port, type) => events.push(`${type} ${port}`));
  container.on("error", ({ message }) => events.push(message));
  const ready = new Promise((resolve) => container.on("server-ready", (...values) => resolve(values)));
  const server = await container.spawn("node", [
    "-e",
    "require('http').createServer((_, r) => r.end('up')).listen(3111)",
  ]);
  expect(await ready).toEqual([3111, expect.stringMatching(capabilities.has("preview") ? /^data:/ : /^sandglass:/)]);
  expect(await (await container.sandbox.fetch(3111)).text()).toBe("up");
  server.kill();
  expect(await server.exit).toBe(143);
  await expect.poll(() => events).toEqual(["open 3111", "close 3111"]);

  const limited = await boot({ sandbox: { limits: { timeoutMs: 100 } } });
  const error = new Promise((resolve) => limited.on("error", resolve));
  expect(await (await limited.spawn("sleep", ["100"])).exit).toBe(137);
  expect((await error).message).toMatch(/sleep was stopped/);
});

test("teardown ends the processes, and the rest is unsupported", async () => {
  const container = await WebContainer.boot();
  const calls = [
    () => container.setPreviewScript(""),
    () => container.on("xdg-open", () => {}),
    () => container.mount(Uint8Array.of(0x81, 0xa1, 0x64, 0x80)),
    () => auth.init({}),
    () => configureAPIKey(""),
  ];
  for (const call of calls) await expect(async () => call()).rejects.toMatchObject({ code: "unsupported" });
  for (const tree of [{ "a/b": file("") }, { "..": file("") }, { a: { file: {} } }, null])
    await expect(container.mount(tree)).rejects.toMatchObject({ code: "invalid_argument" });
  const sleeper = await container.spawn("sleep", ["100"]);
  container.teardown();
  expect(await sleeper.exit).toBe(143);
  await expect(container.fs.readdir(".")).rejects.toMatchObject({ code: "closed" });
});
