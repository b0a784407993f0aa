import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { promisify } from "node:util";
import fc from "fast-check";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { createSandbox } from "../../scripts/built-package.ts";
import { parseNpmrc } from "../../src/programs/npm/config.ts";
import { splitArgument } from "../../src/programs/npm/spec.ts";
import { serveRegistry, tarball } from "../support/registry.ts";

const registry = await serveRegistry();
afterAll(registry.close);
const { publish } = registry;
for (const version of ["1.0.0", "1.2.0", "2.0.0", "3.0.0-rc.1"]) publish(`leaf@${version}`);
publish("old@1.0.0", { dependencies: { leaf: "^1.0.0" } });
publish("@scope/new@1.0.0", { dependencies: { leaf: "2", old: "*" } });
publish("plugin@1.0.0", { peerDependencies: { leaf: "^1" } });
publish("host@1.0.0", { dependencies: { plugin: "1", leaf: "1.0.0" } });
publish("native@1.0.0", { cpu: ["x64"] });
publish("fancy@1.0.0", {
  optionalDependencies: { native: "1", absent: "1" },
  scripts: { postinstall: "touch /tmp/x" },
});
publish(
  "tool@1.0.0",
  { bin: { greet: "cli.js", "../../escape": "../../../cli.js" } },
  { "package/cli.js": "#!/usr/bin/env node\nconsole.log(process.argv.slice(2))", "package/link": "->/etc" },
);
publish("climber@1.0.0", {}, { "package/../../outside.js": "" });
publish("tampered@1.0.0");
registry.table.set("/tampered/-/tampered-1.0.0.tgz", { body: tarball({ "package/package.json": "{}" }) });

async function project(manifest: object, options: Parameters<typeof createSandbox>[0] = {}) {
  const box = await createSandbox({
    network: { allow: [registry.host] },
    env: { npm_config_registry: registry.url },
    ...options,
    files: { "package.json": JSON.stringify(manifest), ...options.files },
  });
  onTestFinished(() => box.close());
  const sh = (code: string) => box.run({ language: "bash", code });
  async function ok(code: string) {
    const { stdout, stderr, exitCode } = await sh(code);
    expect(exitCode, stderr).toBe(0);
    return stdout;
  }
  return { sh, ok, json: async (path: string) => JSON.parse(await ok(`cat ${path}`)) };
}

const STATE = "find . | sort; cat *.json";
const MIXED = {
  name: "app",
  dependencies: { "@scope/new": "1", host: "1", one: "npm:leaf@1.0.0", fancy: "1" },
  devDependencies: { tool: "1" },
};

test("installs ranges, tags and aliases, and saves them as npm does", async () => {
  const { ok, json } = await project({});
  await ok("npm i @scope/new one@npm:leaf@~1.0.0 && npm add -DE tool && npm i leaf@next && npm i --no-save fancy");
  expect(await json("package.json")).toEqual({
    dependencies: { "@scope/new": "^1.0.0", leaf: "^3.0.0-rc.1", one: "npm:leaf@~1.0.0" },
    devDependencies: { tool: "1.0.0" },
  });
  expect(await ok(`node -p '["@scope/new", "one", "leaf"].map(require).join()'`)).toBe(
    "@scope/new@1.0.0(leaf@2.0.0)(old@1.0.0(leaf@1.2.0)),leaf@1.0.0,leaf@3.0.0-rc.1\n",
  );
  expect(await ok("npm -s rm @scope/new tool; ls -A node_modules node_modules/.bin | xargs")).toBe(
    "node_modules: .bin leaf one node_modules/.bin:\n",
  );
});

test("picks versions by their engines and deprecation, and renames .gitignore, as npm does", async () => {
  const [future, deprecated] = [{ engines: { node: ">=99" } }, { deprecated: "no" }];
  for (const [id, fields] of Object.entries({
    "modern@1.0.0": {},
    "modern@1.1.0": deprecated,
    "modern@1.2.0": future,
    "aged@1.0.0": deprecated,
    "aged@1.1.0": future,
    "retired@2.0.0-rc.1": {},
    "retired@1.1.0": deprecated,
    "retired@1.0.0": deprecated,
  }))
    publish(id, fields, { "package/.gitignore": "dist" });
  const { ok } = await project({ dependencies: { modern: "1", aged: "1", retired: "*" } });
  expect(
    await ok(`npm -s i; node -p '["modern", "aged", "retired"].map(require).join()'; ls -A node_modules/aged`),
  ).toBe("modern@1.0.0,aged@1.0.0,retired@1.1.0\n.npmignore\nindex.js\npackage.json\n");
});

test("lays out the tree that real npm does, and each reads the other's lockfile", async () => {
  const folder = mkdtempSync(`${tmpdir()}/sandglass-npm-`);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const flags = ["--registry", registry.url, `--@scope:registry=${registry.url}`, "--cache", `${folder}/cache`];
  const quiet = ["--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts", "--noproxy=127.0.0.1"];
  const realNpm = (...args: string[]) => promisify(execFile)("npm", [...args, ...flags, ...quiet], { cwd: folder });
  const manifest = { ...MIXED, dependencies: { ...MIXED.dependencies, fancy: undefined } };
  writeFileSync(`${folder}/package.json`, JSON.stringify(manifest));
  await realNpm("install", "--package-lock-only");
  const theirs = readFileSync(`${folder}/package-lock.json`, "utf8");
  const ours = await (await project(manifest)).ok("npm -s i; cat package-lock.json");
  const layout = (text: string) =>
    Object.entries<Record<string, unknown>>(JSON.parse(text).packages).map(([at, e]) => [at, e.version, e.dev]);
  expect(layout(ours)).toEqual(layout(theirs));
  writeFileSync(`${folder}/package-lock.json`, ours);
  await realNpm("ci");
  const { ok } = await project(manifest, { files: { "package-lock.json": theirs } });
  expect(await ok(`npm -s ci --omit=dev; node -p 'require("host")'; ls node_modules | xargs`)).toBe(
    "host@1.0.0(plugin@1.0.0(leaf@1.0.0))(leaf@1.0.0)\n@scope host leaf old one\n",
  );
});

test("skips install scripts, links and other platforms, and then needs no network", async () => {
  const { sh, ok } = await project({ ...MIXED, dependencies: { fancy: "1" } });
  expect((await sh("npm install 2>log; cat log")).stdout).toContain("Skipped: fancy@1.0.0");
  expect(await ok("ls /tmp node_modules node_modules/tool | xargs; readlink node_modules/.bin/*")).toBe(
    "/tmp: node_modules: fancy tool node_modules/tool: cli.js index.js package.json\n../tool/cli.js\n../tool/cli.js\n",
  );
  registry.requests.length = 0;
  expect(await ok("npm install; rm package-lock.json; npm install")).toBe("\nup to date\n\nup to date\n");
  expect(registry.requests).toEqual([]);
});

test.each([
  ["npm i old tampered", "EINTEGRITY"],
  ["npm i old climber", "outside its own folder"],
  ["npm i old absent", "404"],
  ["npm i old@9", "No matching version found for old@9"],
  ["npm i plugin", "ERESOLVE"],
  ["npm i native", "EBADPLATFORM"],
  ["npm i user/repository", "only versions, ranges"],
  ["npm i --frobnicate", "unrecognized option"],
  ["npm i -g old", "global installs"],
  ["npx absent", "is not installed"],
])("%s fails, and changes nothing", async (command, message) => {
  const { sh, ok } = await project({ dependencies: { leaf: "2" } });
  const before = await ok(`npm -s i; ${STATE}`);
  expect(await sh(command)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
  expect(await ok(STATE)).toBe(before);
});

test.each([
  [{ maxFiles: 20 }, "No space left"],
  [{ network: undefined }, registry.host],
])("an install with %o leaves nothing", async (options, message) => {
  const { sh, ok } = await project(MIXED, options);
  expect((await sh("npm i")).stderr).toContain(message);
  expect(await ok("ls -A")).toBe("package.json\n");
});

test("npm ci refuses a lockfile that is stale, or that leads out of the project", async () => {
  const { sh, ok } = await project({ dependencies: { leaf: "1" } });
  await ok(`npm i; sed -i 's/"1"/"2"/' package.json`);
  expect((await sh("npm ci")).stderr).toContain("package.json needs leaf@2");
  await ok("sed -i 's,node_modules/leaf,node_modules/../../leaf,' package-lock.json");
  expect((await sh("npm ci")).stderr).toContain("invalid location");
});

test("sends a token only to its own registry, and stores it nowhere", async () => {
  const other = await serveRegistry();
  onTestFinished(other.close);
  other.publish("@private/a@1.0.0", { dependencies: { leaf: "1" } });
  for (const answer of other.table.values()) answer.token = "Bearer s3cret-token";
  const { ok } = await project(
    {},
    {
      network: { allow: [registry.host, other.host] },
      secrets: { TOKEN: "s3cret-token" },
      files: { ".npmrc": `@private:registry=${other.url}\n//${other.host}/:_authToken=\${TOKEN}\n` },
    },
  );
  expect(await ok(`npm -s i @private/a; node -p 'require("@private/a")'; ! grep -r "$TOKEN" .`)).toBe(
    "@private/a@1.0.0(leaf@1.2.0)\n",
  );
  expect(registry.requests.filter(({ authorization }) => authorization)).toEqual([]);
});

test("installs tarballs, folders and workspaces, with overrides", async () => {
  const files = {
    "vendor/a.tgz": publish("packed@1.0.0", { dependencies: { old: "1" } }),
    "lib/package.json": '{"name":"lib","version":"1.0.0","dependencies":{"part":"1"}}',
    "lib/index.js": 'module.exports = require("part")',
    "parts/x/package.json": '{"name":"part","version":"1.0.0"}',
    "parts/x/index.js": 'module.exports = "part"',
  };
  const { ok, json } = await project({ workspaces: ["parts/*"], overrides: { leaf: "1.0.0" } }, { files });
  expect(await ok(`npm -s i vendor/a.tgz ./lib && npm -s ci; node -p 'require("packed") + require("lib")'`)).toBe(
    "packed@1.0.0(old@1.0.0(leaf@1.0.0))part\n",
  );
  expect((await json("package.json")).dependencies).toEqual({ lib: "file:lib", packed: "file:vendor/a.tgz" });
  expect(await ok("npm ls leaf")).toBe("/workspace\n└─┬ packed@1.0.0\n  └─┬ old@1.0.0\n    └── leaf@1.0.0\n\n");
});

test("runs scripts with their hooks, arguments and environment", async () => {
  const scripts = { pretest: "echo $npm_lifecycle_event $npm_package_name $PWD", test: "greet", posttest: "exit 3" };
  const { sh, ok } = await project({ ...MIXED, dependencies: {}, scripts });
  expect(await sh(`npm -s i; mkdir sub; cd sub; npm -s test -- --flag 'a $b'`)).toMatchObject({
    stdout: "pretest app /workspace\n[ '--flag', 'a $b' ]\n",
    exitCode: 3,
  });
  expect(await ok("npx greet -x; npm run absent --if-present")).toBe("[ '-x' ]\n");
  expect((await sh("npm start")).stderr).toContain('Missing script: "start"');
  expect(await ok("cd /workspace/sub; npm -s init -y; jq -r .name package.json")).toBe("sub\n");
});

test("diagnostics_channel, which Express 5 loads, traces as Node's does", async () => {
  const code = `const traced = require("diagnostics_channel").tracingChannel("t");
    for (const name of ["start", "end", "asyncStart", "asyncEnd", "error"]) traced[name].subscribe((c) => console.log(name, c));
    traced.traceSync(() => 1);
    traced.traceCallback((done) => done("no"), 0, {}, null, console.log);
    traced.tracePromise(async () => 2).then(console.log);`;
  const { ok } = await project({}, { files: { "a.js": code } });
  expect(await ok("node a.js")).toBe((await promisify(execFile)(process.execPath, ["-e", code])).stdout);
});

test("names and settings are read back as they were written", () => {
  const word = fc.stringMatching(/^[a-z][a-z\d-]{0,9}$/);
  const property = fc.property(word, word, fc.string(), (scope, name, text) => {
    expect(splitArgument(`@${scope}/${name}@${text}`)).toEqual([`@${scope}/${name}`, text]);
    expect(parseNpmrc(`; note\n${name} = \${VALUE} # why\n`, { VALUE: text })).toEqual([[name, text]]);
  });
  fc.assert(property, { seed: 1 });
});
