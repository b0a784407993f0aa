import { createHash } from "node:crypto";
import { TextReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { run } from "../../scripts/built-package.ts";
import { compareVersions, PYTHON, parseVersion } from "../../src/programs/pip/version.ts";
import { serveTable } from "../support/registry.ts";

const table = new Map();
const index = await serveTable(table);
afterAll(index.close);
const files: Record<string, Uint8Array> = {};

async function publish(name: string, version: string, needs: string[] = [], more = {}, tag = "py3-none-any") {
  const info = `${name}-${version}.dist-info`;
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, level: name === "flipped" ? 0 : 6 });
  const contents = {
    [`${name}.py`]: `def main(): print("${name} ${version}")`,
    [`${info}/METADATA`]: `Name: ${name}\nVersion: ${version}\n${needs.map((need) => `Requires-Dist: ${need}\n`).join("")}`,
    [`${info}/entry_points.txt`]: `[console_scripts]\n${name} = ${name}:main\n`,
    ...more,
  };
  for (const [path, text] of Object.entries(contents)) await zip.add(path, new TextReader(text));
  const [file, body] = [`${name}-${version}-${tag}.whl`, await zip.close()];
  const link = `<a href="../${file}#sha256=${createHash("sha256").update(body).digest("hex")}">${file}</a>`;
  table
    .set(`/${file}`, { body })
    .set(`/${name}/`, { body: (table.get(`/${name}/`)?.body ?? "") + link, type: "text/html" });
  files[`wheels/${file}`] = body;
}
for (const version of ["1.0", "2.0", "3.0rc1"]) await publish("leaf", version);
await publish("app", "1.0", ["leaf<2", "absent; python_version < '3.9' or os_name == 'nt'", "plus; extra == 'more'"]);
await publish("app", "2.0", ["leaf>=2"]);
await publish("plus", "1.0");
table.set("/plus/", {
  body: '{"files":[{"filename":"plus-1.0-py3-none-any.whl","url":"/plus-1.0-py3-none-any.whl"}]}',
});
await publish("fast", "1.0", [], {}, "cp314-cp314-linux_x86_64");
await publish("climber", "1.0", [], { "a/../../outside.py": "" });
await publish("flipped", "1.0");
const flipped = files["wheels/flipped-1.0-py3-none-any.whl"];
flipped[Buffer.from(flipped).indexOf("def main")] ^= 1;

const sh = (code: string) =>
  run({ language: "bash", code }, { files, network: { allow: [index.host] }, env: { PIP_INDEX_URL: index.url } });

test.each([
  ["pip install -q app; pip freeze; leaf", "app==2.0\nleaf==2.0\nleaf 2.0\n"],
  ["pip install -q 'app[more]' 'leaf==1.*'; pip freeze", "app==1.0\nleaf==1.0\nplus==1.0\n"],
  ["echo 'leaf~=1.0 # old' >r; python3 -m pip install -q --no-index -f wheels -r r; leaf", "leaf 1.0\n"],
  ["pip install -q wheels/leaf-1*; pip install -qU --pre leaf; leaf", "leaf 3.0rc1\n"],
  ["pip install -q leaf; pip uninstall -qy leaf; find /usr/local -type f; python3 -V", `Python ${PYTHON}\n`],
])("%s", async (code, stdout) => {
  expect(await sh(code)).toMatchObject({ stdout, stderr: "" });
});

test.each([
  ["leaf fast", "fast-1.0-cp314-cp314-linux_x86_64.whl has native code"],
  ["leaf climber", "outside its own folder"],
  ["app==2.0 leaf==1.0", "No matching distribution found for leaf==1.0,>=2"],
  ["x-1.0.tar.gz", "x-1.0.tar.gz is source code"],
  ["wheels/flipped*", "bad CRC-32 for file 'flipped.py'"],
  ["-r r", "does not match its hashes"],
])("pip install %s fails, and changes nothing", async (words, message) => {
  const result = await sh(`echo 'leaf==1.0 --hash=sha256:00' >r; pip install ${words}; echo $?; pip freeze`);
  expect(result).toMatchObject({ stdout: "1\n", stderr: expect.stringContaining(message) });
});

test("versions sort as PEP 440 says", () => {
  const suffixes = [".dev1", "a1.dev1", "a1", "b2", "b2.post1", "rc1", "", ".post1.dev1", "-1", ".1"];
  const rank = fc.nat(suffixes.length - 1);
  const property = fc.property(fc.nat(99), rank, rank, (major, a, b) => {
    const [left, right] = [parseVersion(`${major}.0${suffixes[a]}`), parseVersion(`v${major}.0${suffixes[b]}`)];
    return !!left && !!right && compareVersions(left, right) === Math.sign(a - b);
  });
  fc.assert(
    fc.property(fc.string(), (text) => void parseVersion(text)),
    { seed: 1 },
  );
  fc.assert(property, { seed: 1 });
});
