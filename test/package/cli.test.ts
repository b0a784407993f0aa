import { existsSync, symlinkSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { describe, expect, test, vi } from "vitest";
import { CLI, cliIn } from "../support/cli.ts";
import { jsonLines, PROBLEM, samplesOf } from "../support/problems.ts";
import { distributionOf } from "../support/side-modules.ts";

const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

test("packages download fills a folder that --python-packages then takes", async () => {
  const folder = await distributionOf({
    app: { depends: ["leaf"], files: { "app.py": "from leaf import word" } },
    leaf: { files: { "leaf.py": "word = 'fig'" } },
    other: { files: { "other.py": "" } },
  });
  const files = Object.fromEntries([...folder].map(([name, data]) => [`all/${name}`, data]));
  const { cli } = cliIn({ ...files, "main.py": "import app; print(app.word); import other", "plain.py": "print(1)" });
  expect((await cli("packages download App --python-packages all --out some")).stdout).toMatch(/^app-.*\nleaf-.*\nUse/);
  expect(await cli("run --python-packages some main.py")).toMatchObject({ code: 1, stdout: "fig\n" });
  await cli("packages download other --python-packages all -o some");
  expect(await cli("run main.py --python-packages=some")).toEqual({ code: 0, stdout: "fig\n", stderr: "" });
  expect(await cli("run --python-packages plain.py")).toEqual({ code: 0, stdout: "1\n", stderr: "" });
  expect(await cli("packages download absent --python-packages all -o some")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("There is no Python package absent"),
  });
});

describe("run", () => {
  test("takes a file, arguments, live input and files in, and gives artifacts and the exit code", async () => {
    const code =
      "import sys\nprint('name?')\nopen('sub/out', 'w').write(input() + open('sub/in').read() + sys.argv[1])\nsys.exit(3)";
    const { cli, read } = cliIn({ "ask.py": code, "data/in": "-in-" });
    const running = cli("run ask.py --file data:sub --out results -- --flag");
    await until(() => expect(running.seen.stdout).toBe("name?\n"));
    running.child.stdin.write("Ada\n");
    expect(await running).toEqual({ code: 3, stdout: "name?\n", stderr: "" });
    expect(read("results/sub/out")).toBe("Ada-in---flag");
  });

  test("displays go to --out, beside the run's own files, and are mentioned without it", async () => {
    const { cli, read } = cliIn({
      "draw.py":
        "import sandglass, turtle\nopen('display-1.txt', 'w')\nturtle.fd(9)\nsandglass.display({'text/html': '<b>'})",
    });
    expect(await cli("run draw.py --out results")).toEqual({ code: 0, stdout: "", stderr: "" });
    expect([read("results/display-1.txt"), read("results/display-2.svg"), read("results/display-3.html")]).toEqual([
      "",
      expect.stringContaining('points="0,0 9,0"'),
      expect.stringMatching(/default-src 'none'.*<b>$/s),
    ]);
    expect((await cli("run draw.py")).stderr).toContain("--out FOLDER would save");
  });

  test("a source file runs however it was saved", async () => {
    const script = "if true; then\n  echo é\nfi\n";
    const files = {
      "bom.sh": `\ufeff${script.replaceAll("\n", "\r\n")}`,
      "wide.SH": Buffer.from(`\ufeff${script}`, "utf16le"),
      plain: `#!/bin/bash\r\n${script}`,
    };
    const { cli } = cliIn(files);
    for (const name of Object.keys(files))
      expect(await cli("run", name)).toEqual({ code: 0, stdout: "é\n", stderr: "" });
  });

  test("limits have flags and exit codes, and secrets are masked", async () => {
    const { cli } = cliIn();
    expect(await cli("run --timeout 50ms -- sleep 20")).toMatchObject({
      code: 124,
      stderr: expect.stringContaining("--timeout"),
    });
    const { code, stdout } = await cli(
      "run --fuel 2e7 --secret TOKEN -e A=b --json --",
      "echo $A $TOKEN; while :; do :; done",
    );
    expect([code, JSON.parse(stdout)]).toMatchObject([137, { stoppedBy: "fuel", stdout: "b ***\n", fuelUsed: 2e7 }]);
  });

  test("artifacts are not written through a link, and a closed pipe ends the run", async () => {
    const { cli, cwd } = cliIn({ "elsewhere/keep": "", "out/keep": "" });
    symlinkSync("../elsewhere", `${cwd}/out/d`);
    await cli("run --out out --", "mkdir d; touch d/x");
    expect(["elsewhere/x", "out/d/x"].map((name) => existsSync(`${cwd}/${name}`))).toEqual([false, true]);
    const flood = cli("run --max-output unlimited -- yes");
    flood.child.stdout.once("data", () => flood.child.stdout.destroy());
    expect(await flood).toMatchObject({ code: 141, stderr: "" });
  });
});

test.each([
  ["frobnicate", /no command "frobnicate"/],
  ["run --timeout 5 -- true", /--timeout must be a time with its unit/],
  ["run node -e 1", /--env must be|Cannot read node/],
  ["run missing.py", /Cannot read missing.py: no such file/],
  ["exec missing -- true", /no sandbox "missing"/],
  ["eval bad.jsonl", /bad.jsonl, line 2: /],
  ["eval bad.jsonl --shard 0/2", /--shard must be/],
  ["eval bad.jsonl --out ./bad.jsonl", /would overwrite/],
  ["eval bad.jsonl --fule 1", /no flag --fule/],
])("%s is bad usage", async (line, message) => {
  const { code, stdout, stderr } = await cliIn({ "bad.jsonl": "\n{oops}" }).cli(line);
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^ +at /m);
});

test("help has examples", async () => {
  const { cli } = cliIn();
  expect((await cli("--help")).stdout).toMatch(/snapshot import.*Examples:\n {2}sandglass run/s);
  expect((await cli("snapshot tag --help")).stdout).toMatch(/--store.*Examples:\n {2}sandglass snapshot tag/s);
});

test("a stored sandbox lasts from command to command, and through Ctrl-C", async () => {
  const { cli, read } = cliIn({ "project/a.txt": "one\n", extra: "two\n" });
  const json = async (line) => JSON.parse((await cli(`${line} --json`)).stdout);
  expect((await cli("create lab --file project:. --label class=7b")).stdout).toBe("lab\n");
  expect((await cli("create lab")).code).toBe(2);
  await cli("cp extra lab:");
  const { id } = await json("snapshot create lab --tag start");
  const spinning = cli("exec lab --", "cat a.txt extra > both; touch $'\\e]0;x\\a'; echo up; sleep 25");
  await until(() => expect(spinning.seen.stdout).toBe("up\n"));
  spinning.child.kill("SIGINT");
  expect(await spinning).toMatchObject({ code: 130, stderr: "" });
  await cli("cp lab:both out/");
  expect(read("out/both")).toBe("one\ntwo\n");
  for (const report of ["ls lab", "audit lab"])
    expect((await cli(report)).stdout).toMatch(/^[^\p{Cc}]*(\n[^\p{Cc}]*)*\\u001b\]0;x/u);
  expect((await json("audit lab")).findLast(({ type }) => type === "run").detail.stoppedBy).toBe("abort");
  expect(await json("ls --label class=7b")).toMatchObject([{ key: "lab" }]);

  await cli("snapshot export start s.tar.gz");
  await cli("snapshot rm start");
  await cli("snapshot import s.tar.gz");
  await cli(`snapshot tag ${id} again`);
  expect(await json("snapshot list")).toMatchObject([{ id, tags: ["again"] }]);
  await cli("snapshot restore lab again");
  const shell = cli("shell lab");
  shell.child.stdin.end("ls\n");
  expect((await shell).stdout).toBe("a.txt\nextra\n");
  await cli("rm lab");
  expect(await json("ls")).toEqual([]);
});

describe("eval", () => {
  const cases = Array.from({ length: 30 }, (_, at) => ({
    id: `c${at}`,
    language: "bash",
    code: `sleep 0.1; echo ${at % 5}`,
    expect: { stdout: "0\n" },
  }));

  test("scores HumanEval's files, and guest text stays text in each report", async () => {
    const hostile = "    raise ValueError('\\x1b[2J\\x9b</testcase>\\0')";
    const { cli, read } = cliIn({
      "p.jsonl.gz": gzipSync(jsonLines([PROBLEM])),
      s: samplesOf(PROBLEM, ["    return 2 * n", hostile]),
    });
    const { code, stdout } = await cli("eval s p.jsonl.gz --out r.jsonl --junit r.xml -k 1,2");
    expect(code).toBe(1);
    expect(stdout).toMatch(
      /FAIL Own\/0#2: error: ValueError.*1 passed, 1 failed \(1 error\).*pass@1 = 0.5000.*pass@2 = 1.0000/s,
    );
    for (const text of [stdout, read("r.jsonl"), read("r.xml")]) expect(text).not.toMatch(/[^\P{Cc}\n]/u);
    expect(read("r.xml").match(/<\/testcase>/g)).toHaveLength(1);
    expect(JSON.parse(read("r.jsonl").split("\n")[1]).stderr).toContain("\x1b[2J");
  });

  test("a run that is killed halfway resumes to the same totals", async () => {
    const { cli, read } = cliIn({ cases: jsonLines(cases) });
    const killed = cli("eval cases --out r --jobs 2");
    await until(() => expect(read("r").split("\n").length).toBeGreaterThan(10));
    killed.child.kill("SIGKILL");
    await killed;
    const before = read("r").split("\n").slice(0, -1);
    expect(before.length).toBeLessThan(30);
    const { code, stdout } = await cli("eval cases --out r --resume --json");
    expect([code, JSON.parse(stdout)]).toMatchObject([1, { total: 30, passed: 6, failed: 24 }]);
    const after = read("r").trimEnd().split("\n");
    expect(after.map((line) => JSON.parse(line).id)).toEqual(cases.map(({ id }) => id));
    expect(after).toEqual(expect.arrayContaining(before));
  });

  test("shards share the cases out, and show a diff", async () => {
    const { cli } = cliIn({ cases: jsonLines(cases.slice(0, 10)) });
    expect(await cli("eval cases --shard 1/5")).toMatchObject({ code: 0, stdout: "2 passed, 0 failed, 2 in all\n" });
    expect((await cli("eval cases --shard 2/5")).stdout).toMatch(/FAIL c1.*-0\n +\+1.*FAIL c6.*0 passed, 2 failed/s);
  });
});

test.runIf(process.platform === "linux")("shell, at a terminal, edits lines, takes Ctrl-C and saves", async () => {
  const { cli, atTerminal } = cliIn();
  await cli("create lab");
  const shell = atTerminal("stty rows 30 cols 100; sandglass shell lab; echo ended $?; stty -a");
  const type = async (keys, shown) => {
    const before = shell.seen.stdout.length;
    shell.child.stdin.write(keys);
    await until(() => expect(shell.seen.stdout.slice(before).replaceAll("\r", "")).toMatch(shown));
  };
  await type("", /\$ $/);
  await type("stty size\r", /30 100\n.*\$ $/s);
  await type("echo kepX\x7ft | tee note\r", /\nkept\n.*\$ $/s);
  await type("echo $((6 * 7)); while :; do :; done\r", /42\n/);
  await type("\x03", /\$ $/);
  // A guest must not reach the user's clipboard.
  await type("printf '\\e]52;c;aGk=\\a%s\\n' $((7 * 8))\r", /56\n.*\$ $/s);
  await type("exit 3\r", /ended 3/);
  const { stdout } = await shell;
  expect(stdout).not.toContain("\x1b]52");
  expect(stdout).toMatch(/ icanon .* echo /s);
  expect((await cli("exec lab -- cat note")).stdout).toBe("kept\n");
});

test("mcp serves the tools to the official client, with progress and cancelling", async () => {
  const { cwd, env } = cliIn();
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp"], cwd, env }));
  const call = (name, input, options) => client.callTool({ name, arguments: input }, undefined, options);
  expect((await client.listTools()).tools.map(({ name }) => name)).toHaveLength(12);
  const { content, structuredContent } = await call("code_execute_sandbox", { code: "echo hi", language: "bash" });
  expect(JSON.parse(content[0].text)).toEqual(structuredContent);
  expect(structuredContent.stdout).toBe("hi\n");
  expect((await call("run", { command: "python3 -c 'import turtle; turtle.dot()'" })).content).toEqual([
    { type: "text", text: expect.not.stringContaining("iVBOR") },
    { type: "image", mimeType: "image/png", data: expect.stringMatching(/^iVBOR/) },
  ]);
  expect(await call("read_file", {})).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining("path") }],
  });
  const abort = new AbortController();
  const options = { signal: abort.signal, onprogress: ({ message }) => message === "up\n" && abort.abort() };
  await expect(
    call("run", { command: "echo up; until [ -e go ]; do sleep 0.01; done; touch late" }, options),
  ).rejects.toThrow();
  expect((await call("run", { command: "touch go; sleep 0.3; ls" })).structuredContent.stdout).toBe("go\n");
  await client.close();
});
