import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import * as onNode from "../../scripts/built-package.ts";
import { launchChromium } from "../../scripts/chromium.ts";
import { openPackagePage, servePackage } from "../../scripts/package-page.ts";

const TOKEN = "t0ken-4f9a7c21d8";
const BASIC = btoa(`me:${TOKEN}`);
const WHO = {
  GIT_AUTHOR_NAME: "A",
  GIT_AUTHOR_EMAIL: "a@example.com",
  GIT_COMMITTER_NAME: "A",
  GIT_COMMITTER_EMAIL: "a@example.com",
};
const folder = mkdtempSync(join(tmpdir(), "sandglass-git-"));
const realEnv = { PATH: process.env.PATH, HOME: folder, GIT_CONFIG_NOSYSTEM: "1", ...WHO };
const real = (script) =>
  execFileSync("sh", ["-ec", script], { cwd: folder, env: realEnv, encoding: "utf8", stdio: "pipe" });

const backend = createServer(async (request, response) => {
  const cors = { "access-control-allow-origin": "*", "access-control-allow-headers": "authorization, content-type" };
  if (request.method === "OPTIONS") return response.writeHead(204, cors).end();
  if (request.headers.authorization !== `Basic ${BASIC}`) return response.writeHead(401, cors).end();
  const [PATH_INFO, QUERY_STRING = ""] = request.url.split("?");
  const cgi = {
    PATH_INFO,
    QUERY_STRING,
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers["content-type"],
    REMOTE_USER: "me",
  };
  const child = spawn("git", ["http-backend"], {
    env: { ...realEnv, ...cgi, GIT_PROJECT_ROOT: folder, GIT_HTTP_EXPORT_ALL: "1" },
  });
  request.pipe(child.stdin).on("error", () => response.destroy());
  const answer = Buffer.concat(await child.stdout.toArray());
  const end = answer.indexOf("\r\n\r\n");
  const { Status = "200", ...headers } = Object.fromEntries(
    `${answer.subarray(0, end)}`.split("\r\n").map((line) => line.split(": ")),
  );
  response.writeHead(Number.parseInt(Status, 10), { ...cors, ...headers }).end(answer.subarray(end + 4));
});
let strayRequests = 0;
const unlisted = createServer((_, response) => response.end(`${++strayRequests}`));
const hostOf = (server) => `127.0.0.1:${server.address().port}`;

/** Runs each script in a new sandbox that starts with the files of the one before. It also runs in the page. */
async function runInTurn({ scripts, options }, library = globalThis.sandglass) {
  const outputs = [];
  let files = {};
  for (const script of scripts) {
    const box = await library.createSandbox({ ...options, files });
    const { stdout, stderr, exitCode } = await box.run(
      `if [ -f all.tar ]; then tar xf all.tar; fi; (set -e; ${script}\n); code=$?; rm -f all.tar; tar cf /tmp/all.tar .; exit $code`,
    );
    files = { "all.tar": await box.files.read("/tmp/all.tar", { as: "bytes" }) };
    outputs.push({ stdout, stderr, exitCode });
    await box.close();
  }
  return { outputs, archive: [...files["all.tar"]] };
}

let browser;
let pages;
const hosts = {
  Node: (job) => runInTurn(job, onNode),
  Chromium: async (job) => (await openPackagePage(browser, pages)).evaluate(runInTurn, job),
};
const optionsFor = () => ({ env: WHO, secrets: { TOKEN }, network: { allow: [hostOf(backend)] } });

function unpack(archive, name) {
  mkdirSync(dirname(join(folder, name, "all.tar")));
  writeFileSync(join(folder, name, "all.tar"), Buffer.from(archive));
  real(`cd ${name}; tar xf all.tar --no-same-owner`);
}

beforeAll(async () => {
  real(`git init -q -b main seed; cd seed; mkdir d; echo x > d/é; ln -s d link; printf '#!/bin/sh' > run; chmod +x run
    for n in 1 2 3 4 5 6; do seq $((n * 300)) > numbers; git add -A; git commit -qm "Step $n"; done
    git tag -a v1 -m One HEAD~; git branch side HEAD~2; git gc -q`);
  for (const server of [backend, unlisted]) await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  [browser, pages] = await Promise.all([launchChromium(), servePackage()]);
});

afterAll(async () => {
  await browser?.close();
  for (const server of [backend, unlisted, pages]) server?.close();
  rmSync(folder, { recursive: true, force: true });
});

test.each(Object.keys(hosts))(
  "%s clones, changes and pushes with a token that shows nowhere",
  async (host) => {
    real(`git clone -q --bare seed ${host}.git`);
    const place = `${hostOf(backend)}/${host}.git`;
    const scripts = [
      `git clone http://me:$TOKEN@${place} a; git clone --depth 1 -c "http.extraHeader=Authorization: Basic $(printf me:$TOKEN | base64)" http://${place} b
     cd a; echo new > new; git add .; git commit -m New; git remote -v > ../remotes; git config -l > ../settings`,
      `git -C a push; cd b; git rev-list --count HEAD > ../counts; echo b > b; git add b; git commit -m B; ! git push; git pull --no-rebase; git push
     git fetch --unshallow; git rev-list --count HEAD >> ../counts; cd ../a; git pull; git tag -a v2 -m Two; git push origin v2 :side`,
      `git clone http://me:$TOKEN@${hostOf(unlisted)}/x.git || git clone http://me:wrong@${place} c || ls`,
    ];
    const { outputs, archive } = await hosts[host]({ scripts, options: optionsFor() });
    expect(outputs).toMatchObject([
      { exitCode: 0 },
      { exitCode: 0 },
      { stdout: "a\nall.tar\nb\ncounts\nremotes\nsettings\n" },
    ]);
    expect(outputs[1].stderr).toContain("(fetch first)");
    expect(outputs[2].stderr).toMatch(/network.*Authentication failed/s);
    expect(strayRequests).toBe(0);
    // A masked token would show as stars: git must not print it at all.
    for (const form of [TOKEN, BASIC]) expect(`${Buffer.from(archive)}${JSON.stringify(outputs)}`).not.toContain(form);
    expect(JSON.stringify(outputs)).not.toMatch(/me:|\*\*\*/);
    unpack(archive, host);
    expect(
      real(`cat ${host}/counts; cd ${host}.git; git fsck --strict; git ls-tree --name-only main; git tag; git branch`),
    ).toBe("1\n9\nb\nd\nlink\nnew\nnumbers\nrun\nv1\nv2\n* main\n");
    for (const clone of ["a", "b"])
      expect(real(`cd ${host}/${clone}; git fsck --strict; git status -sb`)).toBe("## main...origin/main\n");
  },
  60_000,
);

test("reads the packs and packed refs of real git, which accepts what it adds", async () => {
  const box = await onNode.createSandbox({
    env: WHO,
    files: { "seed.tar": execFileSync("tar", ["c", "-C", folder, "seed"]) },
  });
  const look = "cd seed; git status -sb; git show-ref; git log --all --stat -p --decorate";
  expect((await box.run(`tar xf seed.tar; ${look}`)).stdout).toBe(real(look));
  const change =
    "cd seed; git tag -d v1; git switch side; echo x > numbers; git commit -am X; git merge main; git status -s > ../status; cd ..; tar cf all.tar seed status";
  await box.run(change);
  unpack(await box.files.read("all.tar", { as: "bytes" }), "changed");
  await box.close();
  expect(real("cd changed; cat status; cd seed; git fsck --strict --no-dangling; git tag; git status -s")).toBe(
    "UU numbers\nUU numbers\n",
  );
});

test("a tree cannot name a place outside the work tree or in .git", async () => {
  const names = ["..", ".git", ".GIT", "git~1", "."];
  real(`git init -q --bare -b main odd.git; cd odd.git; blob=$(echo x | git hash-object -w --stdin); n=0
    inner=$(printf '100644 blob %s\\tplanted\\n' $blob | git mktree); up=$(printf .. | git hash-object -w --stdin)
    branch() { n=$((n + 1)); git branch b$n $(git commit-tree -m odd $1); }
    for name in ${names.join(" ")}; do branch $(printf '40000 tree %s\\t%s\\n' $inner $name | git mktree); done
    branch $(printf '120000 blob %s\\ta\\n40000 tree %s\\ta\\n' $up $inner | git mktree)`);
  const box = await onNode.createSandbox(optionsFor());
  const { stdout, stderr } = await box.run(
    `for n in 1 2 3 4 5 6; do git clone -q -b b$n http://me:$TOKEN@${hostOf(backend)}/odd.git; echo $?; done; find /workspace -mindepth 1`,
  );
  await box.close();
  expect(stdout).toBe("128\n".repeat(6));
  expect(stderr.match(/invalid path/g)).toHaveLength(6);
});

test("git runs on top of a blocked engine", async () => {
  const code = `process.stdout.write(require("child_process").execSync("git init -q; touch a; git add a; git status -s"))`;
  expect((await onNode.run(`node -e '${code}'`)).stdout).toBe("A  a\n");
});
