import { decode, encode } from "fast-png";
import { createSandbox } from "sandglass";
import { codeExecuteTool, sandboxTools } from "sandglass/tools";
import { describe, expect, onTestFinished, test } from "vitest";

async function toolsFor(options, boxOptions) {
  const box = await createSandbox(boxOptions);
  onTestFinished(() => box.destroy());
  const tools = sandboxTools(box, options);
  return {
    box,
    tools,
    call: (name, input, context) => tools.find((tool) => tool.name === name).execute(input, context),
  };
}

describe("pictures", () => {
  const bytesOf = ({ base64 }) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const png = encode({ width: 1, height: 1, data: new Uint8Array(4) });

  test("a turtle's drawing becomes a PNG, with its words beside it", async () => {
    const code = `from turtle import *
bgcolor("yellow"); color("blue", "red"); pensize(6); ht()
with fill(): goto(100, 0); goto(100, 100); home()
teleport(-100, 0); dot(20, "#008000"); write("Hi"); teleport(0, -100); shape("square"); stamp()`;
    const { images, displays } = await codeExecuteTool().execute({ code });
    const { width, height, data } = decode(bytesOf(images[0]));
    const colourAt = ([x, y]) =>
      data
        .subarray(3 * ((240 - y) * width + 320 + x))
        .subarray(0, 3)
        .join();
    expect([width, height, displays]).toEqual([640, 480, ["The drawing also has this text: Hi"]]);
    expect(
      [
        [20, 60],
        [70, 30],
        [50, 1],
        [-100, 5],
        [5, -105],
      ].map(colourAt),
    ).toEqual(["255,255,0", "255,0,0", "0,0,255", "0,128,0", "255,0,0"]);
  });

  test("files and displays are images up to maxImages, but for false ones and those with a secret", async () => {
    const options = { files: { "/tmp/a.png": png }, secrets: { KEY: "hunter2-hunter2" } };
    const { call } = await toolsFor({ maxImages: 3 }, options);
    const command = `cp /tmp/a.png b.png; echo no > c.png; (cat b.png; echo $KEY) > d.png; echo '<td>1' | sandglass display --type text/html`;
    expect(await call("run", { command })).toMatchObject({
      images: [{ path: "b.png" }],
      imagesLeftOut: 2,
      displays: ["<td>1\n"],
    });
    const many = await call("run", { command: "sandglass display b.png b.png b.png b.png" });
    expect([many.images.map(bytesOf), many.imagesLeftOut]).toEqual([[png, png, png], 1]);
    expect(bytesOf((await call("read_file", { path: "b.png" })).images[0])).toEqual(png);
    expect(await call("read_file", { path: "d.png" })).toHaveProperty("error");
    expect(
      await (await toolsFor({ maxImages: 0 }, options)).call("run", { command: "cp /tmp/a.png ." }),
    ).not.toHaveProperty("images");
  });
});

describe("code_execute_sandbox", () => {
  test("has the schema that models know", () => {
    expect(JSON.parse(JSON.stringify(codeExecuteTool()))).toMatchObject({
      name: "code_execute_sandbox",
      inputSchema: {
        type: "object",
        required: ["code"],
        properties: {
          code: { type: "string", description: expect.any(String) },
          language: { enum: ["python", "javascript", "typescript", "node", "bash"], default: "python" },
          timeout_seconds: { default: 30 },
          stdin: { type: "string" },
        },
      },
    });
  });

  test("runs each call in a fresh sandbox, logged under its tenant, and returns JSON", async () => {
    const heard = [];
    const options = { files: { n: "2" }, labels: { tenant: "t" }, secrets: { KEY: "hunter2" } };
    const { execute } = codeExecuteTool({ ...options, onAudit: (event) => heard.push(event) });
    const code =
      "import os\nprint(int(input()) * int(open('n').read()))\nopen('a.txt', 'w').write(os.environ['KEY'])\nopen('b', 'wb').write(b'\\0\\xff')";
    expect(await execute({ code, stdin: "21", language: null })).toEqual({
      stdout: "42\n",
      stderr: "",
      exitCode: 0,
      stoppedBy: null,
      artifacts: { "a.txt": { size: 7, text: "***" }, b: { size: 2, base64: "AP8=" } },
    });
    expect((await execute({ code: "ls", language: "bash" })).stdout).toBe("n\n");
    const runs = heard.filter(({ detail }) => detail.action === "run");
    expect(runs.map(({ labels }) => labels.tenant)).toEqual(["t", "t"]);
    expect(runs[0].sandboxId).not.toBe(runs[1].sandboxId);
  });

  test.each([{ limits: { timeoutMs: 100 } }, { timeoutMs: 100 }])("the host caps the time: %j", async (options) => {
    const result = await codeExecuteTool(options).execute({
      code: "for (;;);",
      language: "node",
      timeout_seconds: 1e300,
    });
    expect(result).toMatchObject({ exitCode: null, stoppedBy: "timeout" });
  });

  test("output and artifacts are capped, and both ends are kept", async () => {
    const code = "seq 9999; echo oops >&2; seq 9999 > big; touch {1..300}";
    let streamed = "";
    const onOutput = ({ text }) => (streamed += text);
    const result = await codeExecuteTool({ maxOutputCharacters: 1000 }).execute(
      { code, language: "bash" },
      { onOutput },
    );
    expect(result.stdout).toMatch(/^1\n2\n.*characters left out.*9999\n$/s);
    expect(result.stderr).toBe("oops\n");
    expect(Object.keys(result.artifacts).length + result.artifactsLeftOut).toBe(301);
    expect(JSON.stringify(result).length).toBeLessThan(3000);
    expect(streamed.length).toBe(1000);
  });

  test.each([
    [undefined, /takes \{ code, language\?.*code: .*expected string/],
    [{ code: "", language: "ruby" }, /language: .*"python"\|"javascript"\|"typescript"\|"node"\|"bash"/],
    [{ code: "", timeout_seconds: -1 }, /timeout_seconds/],
    [{ code: "", timeout: 5 }, /"timeout"/],
    ["print(1)", /expected object/],
  ])("%j comes back as text", async (input, text) => {
    expect(await codeExecuteTool().execute(input)).toEqual({ error: expect.stringMatching(text) });
  });

  test("the host's own mistake is thrown", async () => {
    await expect(codeExecuteTool({ memory: 1 }).execute({ code: "" })).rejects.toMatchObject({
      code: "invalid_argument",
    });
  });
});

describe("sandboxTools", () => {
  test("an agent writes, finds, edits, runs and reviews", async () => {
    const { call } = await toolsFor();
    expect(await call("write_file", { path: "src/a.js", content: "console.log(1)\n// é\n" })).toEqual({
      path: "src/a.js",
      size: 21,
    });
    expect(await call("search", { query: "log" })).toEqual({
      matches: [{ path: "src/a.js", line: 1, text: "console.log(1)" }],
      truncated: false,
    });
    for (const scope of [{}, { path: "src/a.js" }, { path: "src", glob: "*.js" }]) {
      expect(await call("search", { pattern: "(?i)LOG\\(\\d", ...scope })).toEqual(
        await call("search", { query: "log" }),
      );
    }
    expect((await call("search", { pattern: "log", glob: "*.py" })).matches).toEqual([]);
    expect((await call("search", { pattern: "(" })).error).toMatch(/parenthes|unmatched/i);
    expect((await call("search", {})).error).toMatch(/query or pattern/);
    await call("edit_file", { path: "src/a.js", find: "(1)", replace: "(2)" });
    expect(await call("run", { command: "node src/a.js" })).toEqual({
      stdout: "2\n",
      stderr: "",
      exitCode: 0,
      stoppedBy: null,
    });
    expect((await call("list_files", { glob: "**/*.js" })).files).toEqual([
      { path: "src/a.js", type: "file", size: 21 },
    ]);
    expect(await call("read_file", { path: "src/a.js", line_count: 1 })).toEqual({
      content: "console.log(2)\n",
      total_lines: 2,
      next_line: 2,
    });
    expect(await call("changes", {})).toMatchObject({
      added: ["src/a.js"],
      patch: expect.stringContaining("+console.log(2)"),
    });
    expect((await call("edit_file", { path: "src/a.js", find: "o", replace: "" })).error).toMatch(/neighbouring lines/);
    expect((await call("read_file", { path: "nope" })).error).toMatch(/nope.*list_files/);
    expect((await call("process_logs", { name: "nope" })).error).toMatch(/nope/);
  });

  test("a long file comes in parts that add up", async () => {
    const text = Array.from({ length: 500 }, (_, at) => `line ${at}\n`).join("");
    const { call } = await toolsFor(
      { maxOutputCharacters: 1000 },
      { files: { text, empty: "", binary: Uint8Array.of(0) } },
    );
    let whole = "";
    for (let start_line = 1; start_line; ) {
      const { content, next_line } = await call("read_file", { path: "text", start_line });
      expect(content.length).toBeLessThanOrEqual(1000);
      [whole, start_line] = [whole + content, next_line];
    }
    expect(whole).toBe(text);
    expect(await call("read_file", { path: "empty" })).toEqual({ content: "", total_lines: 0 });
    expect((await call("read_file", { path: "binary" })).error).toMatch(/not UTF-8 text/);
    expect((await call("search", { query: "line" })).truncated).toBe(true);
  });

  test("a server outlives its call's signal, and is previewed and stopped", async () => {
    const { box, call } = await toolsFor();
    const command = `node -e "require('http').createServer((q, r) => r.end('at ' + q.url)).listen(3000, () => console.log('up (now)'))"`;
    const abort = new AbortController();
    const started = await call(
      "start_process",
      { command, name: "web", ready_log: "up (now)" },
      { signal: abort.signal },
    );
    expect(started).toMatchObject({ name: "web", status: "running", ports: [3000], logs: "up (now)\n" });
    abort.abort();
    const page = await call("preview", { port: 3000, path: "/x" });
    expect(page).toMatchObject({ status: 200, body: "at /x" });
    expect("url" in page).toBe(box.capabilities.has("preview"));
    await call("stop_process", { name: "web" });
    expect(await call("process_logs", { name: "web", after: started.cursor })).toMatchObject({
      status: "exited",
      logs: "",
    });
    expect((await call("preview", { port: 3000 })).error).toMatch(/start_process/);
  });

  test("root holds against .., absolute paths and links", async () => {
    const { box, call } = await toolsFor(
      { root: "app" },
      { files: { "app/in": "inside", "app-2/x": "", private: "hidden" } },
    );
    await box.run(
      "ln -s .. app/up; ln -s ../new app/dangling; ln -s in app/alias; ln -s loop app/loop; echo more >> private",
    );
    for (const path of [
      "../private",
      "/workspace/private",
      "up/private",
      "dangling",
      "../app-2/x",
      "x/../../private",
    ]) {
      expect((await call("read_file", { path })).error).toMatch(/outside \/workspace\/app/);
      expect((await call("write_file", { path, content: "" })).error).toMatch(/outside/);
    }
    expect(await call("read_file", { path: "loop" })).toHaveProperty("error");
    expect((await call("read_file", { path: "alias" })).content).toBe("inside");
    expect((await call("search", { query: "hidden" })).matches).toEqual([]);
    expect(JSON.stringify(await call("changes", {}))).not.toMatch(/hidden|private/);
    expect((await call("run", { command: "pwd" })).stdout).toBe("/workspace/app\n");
  });

  test("allow and approve decide what happens", async () => {
    const asked = [];
    const approve = async (call) => asked.push(call) && (call.input.path === "yes" || call.input.content);
    const { box, tools, call } = await toolsFor({ allow: ["write_file"], approve });
    expect(tools.map(({ name }) => name)).toEqual(["write_file"]);
    expect(await call("write_file", { path: "no", content: "ask first" })).toEqual({
      error: "This call was not approved: ask first",
    });
    await call("write_file", { path: "yes", content: "" });
    expect((await box.files.list()).map(({ path }) => path)).toEqual(["/workspace/yes"]);
    expect(asked[0]).toEqual({ tool: "write_file", input: { path: "no", content: "ask first" } });
    for (const options of [{ allow: ["rm"] }, { aprove: approve }])
      expect(() => sandboxTools(box, options)).toThrow(/allow/);
  });

  test("a model cannot lift the sandbox's time limit, and a signal stops its run", async () => {
    const { call } = await toolsFor({}, { limits: { timeoutMs: 300 } });
    expect((await call("run", { command: "sleep 50", timeout_seconds: 100 })).stoppedBy).toBe("timeout");
    const abort = new AbortController();
    const context = { signal: abort.signal, onOutput: () => abort.abort() };
    const stopped = await (await toolsFor()).call("run", { command: "echo go; sleep 50" }, context);
    expect(stopped).toMatchObject({ stdout: "go\n", stoppedBy: "abort" });
  });
});
