import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import type { Page } from "playwright";
import { ESBUILD_ARGUMENTS, PROJECT, PROJECT_OUTPUT } from "../../test/wasi/project.ts";
import type { Miss, Score, Suite } from "./suite.ts";
import { differenceOf, runInPage } from "./wasi-run.ts";

/** The JSON file beside a test of wasi-testsuite. */
interface Specification {
  readonly args?: string[];
  readonly env?: Record<string, string>;
  readonly root?: string;
  readonly exit_code?: number;
  readonly stdout?: string;
  readonly stderr?: string;
}

const EXCUSES: Readonly<Record<string, string>> = {
  "sock_shutdown-invalid_fd": "it assumes that descriptor 3 is closed, and here that is always the working directory",
};

const C_RUNS: readonly (readonly [source: string, ...args: string[]])[] = [
  ["files"],
  ["streams", "two words", "", "ünï"],
  ...["calls", "sieve", "matrix", "sort", "hash", "format"].map((kernel) => ["kernels", kernel, "3"] as const),
];

function filesBelow(folder: string): string[] {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return paths.filter((path) => statSync(join(folder, path)).isFile()).sort();
}

async function runTest(page: Page, path: string): Promise<string | undefined> {
  const beside = path.replace(/wasm$/, "json");
  const specification: Specification = existsSync(beside) ? JSON.parse(readFileSync(beside, "utf8")) : {};
  const { args = [], env = {}, root, exit_code: exitCode = 0, stdout, stderr, ...unknown } = specification;
  if (Object.keys(unknown).length > 0) return `its specification has ${Object.keys(unknown)}, which is not read here`;
  const files: Record<string, Uint8Array> = { [`/usr/local/bin/${basename(path)}`]: readFileSync(path) };
  if (root) {
    const folder = join(dirname(path), root);
    for (const file of filesBelow(folder)) files[`/${file}`] = readFileSync(join(folder, file));
  }
  const argv = ["env", "-i", ...Object.entries(env).map((pair) => pair.join("=")), basename(path), ...args];
  return differenceOf(await runInPage(page, { argv, files, cwd: "/" }), { exitCode, stdout, stderr });
}

async function scoreTestsuite(page: Page, folder: string | undefined): Promise<Score> {
  if (!folder) return { skipped: "no checkout of WebAssembly/wasi-testsuite was given with --wasi-testsuite" };
  if (!existsSync(folder)) return { skipped: `there is no ${folder}` };
  const tests = filesBelow(folder).filter((path) => /testsuite[/\\]wasm32-wasip1[/\\][^/\\]+\.wasm$/.test(path));
  if (tests.length === 0) return { skipped: `${folder} has no built tests: use the branch prod/testsuite-base` };
  const misses: Miss[] = [];
  for (const path of tests) {
    const id = basename(path, ".wasm");
    const reason = await runTest(page, join(folder, path));
    if (reason) misses.push({ id, reason, excuse: EXCUSES[id] });
  }
  return { passed: tests.length - misses.length, misses };
}

/** Bundles a project, and runs the bundle. */
async function scoreEsbuild(page: Page): Promise<Score> {
  const esbuild = readFileSync(createRequire(import.meta.url).resolve("@esbuild/wasi-preview1/esbuild.wasm"));
  const files = { ...PROJECT, "/usr/local/bin/esbuild": esbuild };
  const bundled = await runInPage(page, { argv: ["esbuild", ...ESBUILD_ARGUMENTS], files });
  const reason =
    differenceOf(bundled, { exitCode: 0 }) ??
    differenceOf(await runInPage(page, { argv: ["node", "out.js"], files: { "out.js": bundled.stdout } }), {
      stdout: PROJECT_OUTPUT,
    });
  return reason ? { passed: 0, misses: [{ id: "bundle", reason }] } : { passed: 1, misses: [] };
}

/** Builds one source for WASI and for this machine, and expects the same of both. */
async function compareWithNative(
  page: Page,
  folder: string,
  name: string,
  args: string[],
): Promise<string | undefined> {
  const [native, wasm] = [join(folder, name), join(folder, `${name}.wasm`)];
  for (const flags of [
    ["-o", native],
    ["--target=wasm32-wasi", "-o", wasm],
  ]) {
    const built = spawnSync("clang", ["-O2", "-ffp-contract=off", resolve(`test/wasi/${name}.c`), ...flags]);
    if (built.status !== 0) return `clang failed: ${built.stderr}`;
  }
  const stdin = Array.from({ length: 5000 }, (_, index) => index * index).join("\n");
  const { status, stdout, stderr } = spawnSync(native, args, {
    cwd: mkdtempSync(join(folder, "cwd-")),
    env: { GREETING: "a=b c" },
    input: stdin,
    encoding: "utf8",
  });
  const argv = ["env", "GREETING=a=b c", "./a.out", ...args];
  const ending = await runInPage(page, { argv, files: { "a.out": readFileSync(wasm) }, stdin });
  return differenceOf(ending, { exitCode: status, stdout, stderr });
}

async function scoreC(page: Page): Promise<Score> {
  const folder = mkdtempSync(join(tmpdir(), "sandglass-c-"));
  try {
    const trial = ["--target=wasm32-wasi", "-x", "c", "-", "-o", join(folder, "trial")];
    if (spawnSync("clang", trial, { input: "int main(void) {}" }).status !== 0) {
      return { skipped: "no clang builds for WASI here (Debian: clang lld wasi-libc libclang-rt-dev-wasm32)" };
    }
    const misses: Miss[] = [];
    for (const [name, ...args] of C_RUNS) {
      const reason = await compareWithNative(page, folder, name, args);
      if (reason) misses.push({ id: [name, ...args].join(" "), reason });
    }
    return { passed: C_RUNS.length - misses.length, misses, note: "each against its native build" };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export function wasiSuites(options: { testsuite?: string }): Suite[] {
  return [
    { name: "wasi-testsuite", score: (page): Promise<Score> => scoreTestsuite(page, options.testsuite) },
    { name: "wasi-esbuild", score: scoreEsbuild },
    { name: "wasi-c", score: scoreC },
  ];
}
