import { createHash } from "node:crypto";
import { TextReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { run } from "../../scripts/built-package.ts";
import { compareVersions, PYTHON, parseVersion } from "../../src/programs/pip/version.ts";
import { serveTable } from "../support/registry.ts";
import { counterModule, zipOf } from "../support/side-modules.ts";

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

// As the public index has them: old releases with metadata that no standard allows, and METADATA apart.
const editPage = (name, from, to) =>
  table.set(`/${name}/`, { body: table.get(`/${name}/`).body.replaceAll(from, to), type: "text/html" });
await publish("aged", "0.1", ["absent; sys.platform == 'win32'"]);
editPage("aged", "<a ", `<a data-requires-python="&gt;= '2.7'" `);
await publish("aged", "0.2", ["leaf (>=1.0.x-weird!)"]);
await publish("glue", "0.1");
for (const version of ["1.0", "2.0"]) await publish("glue", version, ["leaf", "fast"]);
await publish("turned", "1.0");
await publish("turned", "2.0", [], {}, "cp314-cp314-linux_x86_64");
for (const version of ["1.0", "2.0", "3.0"]) {
  await publish("heavy", version, [`leaf==${version}`]);
  table.set(`/heavy-${version}-py3-none-any.whl.metadata`, {
    body: `Name: heavy\nVersion: ${version}\nRequires-Dist: leaf==${version}\n`,
  });
}
editPage("heavy", "<a ", '<a data-core-metadata="true" ');
files["wheels/counter-1.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl"] = await zipOf({
  "counter.cpython-314-wasm32-emscripten.so": counterModule("counter"),
  "counter-1.0.dist-info/METADATA": "Name: counter\nVersion: 1.0\n",
});

const sh = (code: string, more = {}) =>
  run(
    { language: "bash", code },
    { files: { ...files, ...more }, network: { allow: [index.host] }, env: { PIP_INDEX_URL: index.url } },
  );

test.each([
  ["pip install -q app; pip freeze; leaf", "app==2.0\nleaf==2.0\nleaf 2.0\n"],
  ["pip install -q 'app[more]' 'leaf==1.*'; pip freeze", "app==1.0\nleaf==1.0\nplus==1.0\n"],
  ["echo 'leaf~=1.0 # old' >r; python3 -m pip install -q --no-index -f wheels -r r; leaf", "leaf 1.0\n"],
  ["pip install -q wheels/leaf-1*; pip install -qU --pre leaf; leaf", "leaf 3.0rc1\n"],
  ["pip install -q aged; pip freeze", "aged==0.1\n"],
  ["pip install -qf wheels counter; python3 -c 'import counter; print(counter.count())'", "1\n"],
  ["pip install -q leaf; pip uninstall -qy leaf; find /usr/local -type f; python3 -V", `Python ${PYTHON}\n`],
])("%s", async (code, stdout) => {
  expect(await sh(code)).toMatchObject({ stdout, stderr: "" });
});

test.each([
  ["leaf fast", "fast-1.0-cp314-cp314-linux_x86_64.whl has native code"],
  ["glue", "for fast, which glue 2.0 needs: fast-1.0-cp314-cp314-linux_x86_64.whl has native code"],
  ["aged==0.2", "aged-0.2-py3-none-any.whl has invalid metadata"],
  ["leaf climber", "outside its own folder"],
  ["app==2.0 leaf==1.0", "No matching distribution found for leaf==1.0,>=2"],
  ["x-1.0.tar.gz", "x-1.0.tar.gz is source code"],
  ["wheels/flipped*", "flipped.py: bad CRC"],
  ["-r r", "does not match its hashes"],
])("pip install %s fails, and changes nothing", async (words, message) => {
  const result = await sh(`echo 'leaf==1.0 --hash=sha256:00' >r; pip install ${words}; echo $?; pip freeze`);
  expect(result).toMatchObject({ stdout: "1\n", stderr: expect.stringContaining(message) });
});

test("only the chosen wheel is fetched where the index has METADATA apart", async () => {
  expect((await sh("pip install -q heavy 'leaf<2'; pip freeze")).output).toBe("heavy==1.0\nleaf==1.0\n");
  expect(index.requests.filter(({ path }) => /heavy.*whl$/.test(path))).toMatchObject([
    { path: "/heavy-1.0-py3-none-any.whl" },
  ]);
});

test("an old release is not installed silently for lack of a newer wheel", async () => {
  expect((await sh("pip install -q turned")).stderr).toBe(
    "WARNING: turned 1.0 is old: 2.0 has no wheel for this platform\n",
  );
});

test.each([
  ["pip install -q leaf", "/leaf/", [429, 503], 3, 0],
  ["pip install -q leaf", "/leaf/", Array(9).fill(502), 6, 1],
  ["npm install --registry $PIP_INDEX_URL absent", "/absent", [500, 429], 3, 1],
])("%s tries again while the server is busy", async (line, path, statuses, requests, exitCode) => {
  const before = index.requests.length;
  index.refusals.push(...statuses);
  expect(await sh(line)).toMatchObject({ exitCode });
  index.refusals.length = 0;
  expect(index.requests.slice(before).filter((request) => request.path === path)).toHaveLength(requests);
});

const PYPROJECT = `[project]
name = "My.Tool"
dynamic = ["version"]
dependencies = ["leaf<2"]
optional-dependencies = { more = ["plus; os_name == 'posix'"] }
scripts = { tool = "my_tool.cli:main" }
`;
const SETUP = `from setuptools import setup, find_packages  # setup(name="no")
VERSION = '1.5'
setup(name="My.Tool", version=VERSION, long_description=open("README").read() + "x", packages=find_packages(),
      install_requires=["leaf<2"], extras_require={"more": ["plus"]}, entry_points={"console_scripts": ["tool = my_tool.cli:main"]})`;
const CONFIGURATION = `[metadata]\nname = My.Tool\nversion = attr: my_tool.__version__\n[options]\npackages = find:\ninstall_requires =\n  leaf<2
[options.extras_require]\nmore = plus\n[options.entry_points]\nconsole_scripts =\n  tool = my_tool.cli:main\n`;
const sourcesIn = (root) => ({
  [`p/${root}my_tool/__init__.py`]: '__version__ = "1.5"',
  [`p/${root}my_tool/cli.py`]: 'def main(): print("first")',
  "p/tests/test_it.py": "",
});

test.each([
  ["pyproject.toml", PYPROJECT, "src/"],
  ["pyproject.toml", `\ufeff${PYPROJECT.replaceAll("\n", "\r\n")}`, ""],
  ["setup.py", SETUP, ""],
  ["setup.cfg", CONFIGURATION, ""],
])("a project is installed by its %s, as a copy or to be edited", async (name, text, root) => {
  const line = `edit() { sed -i "s/print(.*)/print('$1')/" p/${root}my_tool/cli.py; tool; }
pip install -q './p[more]'; edit second; pip freeze; ls /usr/local/lib/python3.14/site-packages | grep -c tests
pip install -qe p; edit third; pip uninstall -qy my-tool; python3 -c 'import my_tool' 2>&1 | grep -c ModuleNotFound`;
  expect((await sh(line, { [`p/${name}`]: text, ...sourcesIn(root) })).output).toBe(
    "first\nleaf==1.0\nMy.Tool==1.5\nplus==1.0\n0\nthird\n1\n",
  );
});

test.each([
  ["pyproject.toml", "[project]\nname = ", "pyproject.toml:2: "],
  ["pyproject.toml", `${PYPROJECT}[build-system]\nbuild-backend = "maturin"`, "has to be built by maturin"],
  ["setup.py", 'setup(name="a", install_requires=open("r").readlines())', "computes its install_requires"],
  ["setup.py", 'setup(name="a", ext_modules=[Extension("a", ["a.c"])])', "has ext_modules"],
  ["README", "", "is not installable"],
])("a project whose %s cannot be followed is refused: %s", async (name, text, message) => {
  expect(await sh("pip install ./p", { [`p/${name}`]: text })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(message),
  });
});

test("no setup.py or setup.cfg makes pip fail in any other way than with a message", async () => {
  const piece = fc.constantFrom(
    ...`setup( ) ( [ ] { } , : = " ' name version packages find_packages \n # [options] 1 "a"`.split(" "),
  );
  const texts = fc
    .sample(fc.array(piece, { maxLength: 30 }), { seed: 1, numRuns: 150 })
    .map((pieces) => pieces.join(""));
  const projects = Object.fromEntries(
    texts.map((text, at) => [`p${at}/setup.${at % 3 ? "py" : "cfg"}`, at % 3 ? `setup(${text}` : text]),
  );
  const result = await sh("for p in p[0-9]*; do pip install -q --no-index ./$p; done", projects);
  expect(result.stoppedBy).toBe(null);
  expect(result.stderr.split("\n").filter((line) => line && !line.startsWith("pip: "))).toEqual([]);
});

test("a virtual environment has packages of its own", async () => {
  const line = `pip install -q plus; python3 -m venv 'my env'; . 'my env/bin/activate'
pip install -q leaf==1.0; python -m pip freeze; leaf; python -c 'import sys; print(sys.prefix); import plus' 2>&1 | grep -o '^/.*\\|^ModuleNotFound'
deactivate; pip freeze`;
  expect((await sh(line)).output).toBe("leaf==1.0\nleaf 1.0\n/workspace/my env\nModuleNotFound\nplus==1.0\n");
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
