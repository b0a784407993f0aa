import { run } from "sandglass";
import { expect, test } from "vitest";

const utf16 = (text: string) => new Uint8Array(Uint16Array.from(`\ufeff${text}`, (unit) => unit.charCodeAt(0)).buffer);
const output = async (code: string, files = {}) => (await run({ language: "bash", code }, { files })).output;

test("rg reads a file by its byte order mark", async () => {
  const files = { eight: "\ufeffcafé\n", plain: "café\n", sixteen: utf16("tea\ncafé\n") };
  expect(await output("rg -n '^café'", files)).toBe("eight:1:café\nplain:1:café\nsixteen:2:café\n");
});

test("rg takes - among its files for the standard input", async () => {
  expect(await output("echo tea | rg tea - f", { f: "green tea\n" })).toBe("<stdin>:tea\nf:green tea\n");
});

test("pip reads requirements that PowerShell saved", async () => {
  const files = {
    "requirements.txt": utf16("./tea\r\n"),
    "tea/pyproject.toml": '[project]\nname = "tea"\nversion = "1.0"\n',
    "tea/tea.py": "",
  };
  expect(await output("pip install -q --no-index -r requirements.txt; pip freeze", files)).toBe("tea==1.0\n");
});

test("git apply changes nothing if a file is where a folder must be", async () => {
  const patch = "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-1\n+2\n--- /dev/null\n+++ b/f/x\n@@ -0,0 +1 @@\n+3\n";
  const files = { a: "1\n", f: "", patch };
  expect(await output("git apply patch 2>&1; cat a", files)).toBe("error: f/x: Not a directory\n1\n");
});
