import fc from "fast-check";
import { createSandbox, run } from "sandglass";
import { codeExecuteTool, sandboxTools } from "sandglass/tools";
import { expect, test } from "vitest";

// Each word of a secret starts with "zq", so that any piece that shows can be found.
const secrets = {
  KEY: "-----BEGIN KEY-----\nzqMIIEvQIBADANBgkqhkiG9w0BAQEFAASC+/zqBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\nzq1==\n-----END KEY-----\n",
  PASSWORD: `zqa b'zqc"d$zqe\\f~zq*é/😀&zq<`,
};

test.each([
  "node -p process.env",
  "node -p 'JSON.stringify(JSON.stringify(process.env))'",
  "node -p 'String(new URLSearchParams(process.env))'",
  "node -p 'new URL(\"http://h/?\" + process.env.PASSWORD).href'",
  "export -p",
  "set",
  'set -x; : "$KEY" "$PASSWORD"',
  'printf "%q\\n" "$KEY" "$PASSWORD"',
  "echo $KEY",
  "jq -n env",
  'python3 -c \'import os, json, html, pprint, shlex, urllib.parse as u; e = dict(os.environ); print(json.dumps(e), u.urlencode(e), e, ascii(e), os.environb, html.escape(e["PASSWORD"]), shlex.quote(e["PASSWORD"])); pprint.pp(e)\'',
])("nothing of a secret shows in %s", async (line) => {
  const { output, exitCode } = await run(line, { secrets });
  expect([exitCode, output.includes("***"), output.match(/.*zq.*/g)]).toEqual([0, true, null]);
});

test("one line of a secret, and its base64, are masked too", async () => {
  const line = 'echo "$KEY" | grep -n MII; for p in "" u us; do printf %s "$p:$TOKEN" | base64; done';
  const { stdout } = await run(line, { secrets: { ...secrets, TOKEN: "tok-0123456789" } });
  expect(stdout).toMatch(/^2:\*\*\*\n(.{2,4}\*\*\*.{0,3}\n){3}$/);
});

test("text that holds no secret is left as it is, and any mix of escapes is found", async () => {
  const box = await createSandbox({ secrets });
  const spell = [(c) => c, encodeURIComponent, (c) => JSON.stringify(c).slice(1, -1)];
  const choices = fc.array(fc.nat(2), { minLength: 40, maxLength: 40 });
  const property = fc.property(fc.string({ unit: "grapheme" }), choices, (text, choice) => {
    const spelled = [...secrets.PASSWORD].map((character, at) => spell[choice[at]](character)).join("");
    expect(box.mask(`${text} ${spelled} ${text}`)).toBe(`${text} *** ${text}`);
  });
  fc.assert(property, { seed: 15, numRuns: 200 });
});

test("a cell's value is cut in bytes, and never shows the start of a secret", async () => {
  const cells = await (await createSandbox({ secrets: { TOKEN: "zq-0123456789" } })).interpreter("javascript");
  expect(await cells.run("'é' + process.env.TOKEN", { maxOutputBytes: 10 })).toMatchObject({
    value: "'é",
    truncated: true,
  });
  expect((await cells.run("'é'.repeat(100)", { maxOutputBytes: 10 })).value).toBe("'éééé");
  await cells.close();
});

test("nothing that a tool hands to a model is unmasked", async () => {
  const TOKEN = "zq-0123456789";
  const options = { secrets: { ...secrets, TOKEN } };
  const write = `env > env.txt; echo x > "$TOKEN"; printf '\\0%s' "$TOKEN" > binary; { yes "x$TOKEN" | head -9000 | tr -d '\\n'; } > long`;
  const executed = await codeExecuteTool(options).execute({ code: write, language: "bash" });
  expect(Object.keys(executed.artifacts)).toEqual(["binary", "env.txt", "long", "***"]);
  expect(executed.artifacts.binary).toEqual({ size: 14 });
  const box = await createSandbox(options);
  await box.run(write);
  await box.start(["node", "-e", "http.createServer((_, r) => r.end(fs.readFileSync('long'))).listen(80)"], {
    ready: { port: 80 },
  });
  const answers = [executed];
  for (const maxOutputCharacters of [200, 207, 16_000]) {
    const tools = sandboxTools(box, { maxOutputCharacters });
    const calls = [
      ["read_file", { path: "env.txt" }],
      ["read_file", { path: "long" }],
      ["search", { query: "0123" }],
      ["search", { query: "MII" }],
      ["changes", {}],
      ["changes", { path: "long" }],
      ["list_files", {}],
      ["preview", { port: 80 }],
    ];
    for (const [name, input] of calls) {
      const { url: _url, ...answer } = await tools.find((tool) => tool.name === name).execute(input);
      expect(answer).not.toHaveProperty("error");
      answers.push(answer);
    }
  }
  expect(JSON.stringify(answers).match(/.{0,30}(zq|3456|789).{0,30}/g)).toBe(null);
  await box.close();
});
