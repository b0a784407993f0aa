import { execFile, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { EvalCase } from "sandglass/eval";

// Benchmarks are other people's programs, and some name real hosts. So natively they run only under bubblewrap, with no
// network, and can see only the system, the interpreter and a folder of their own.

const TIMEOUT_MS = 60_000;
export const SYSTEM_FOLDERS = ["/usr", "/bin", "/lib", "/lib64", "/etc/alternatives", "/etc/fonts"];

export interface NativeOutcome {
  readonly passed: boolean;
  readonly basePassed: boolean;
  readonly timedOut: boolean;
}

export const hasBubblewrap = (): boolean => spawnSync("bwrap", ["--version"]).status === 0;

function runIn(folder: string, python: string, { code, files, expect }: Partial<EvalCase>): Promise<NativeOutcome> {
  for (const [name, text] of Object.entries({ ...files, "main.py": code ?? "" }))
    writeFileSync(join(folder, name), text);
  const visible = [...SYSTEM_FOLDERS, dirname(dirname(realpathSync(python)))].flatMap((path) => [
    "--ro-bind-try",
    path,
    path,
  ]);
  const own = ["--dev", "/dev", "--tmpfs", "/tmp", "--bind", folder, "/workspace", "--chdir", "/workspace"];
  const env = { PATH: `${dirname(python)}:/usr/bin:/bin`, HOME: "/tmp", LANG: "C.UTF-8", TZ: "UTC" };
  const args = ["--unshare-all", "--die-with-parent", ...visible, ...own, python, "main.py"];
  return new Promise((resolve, reject) => {
    const child = execFile("bwrap", args, { env, timeout: TIMEOUT_MS, maxBuffer: 2 ** 28 }, (error, stdout, stderr) => {
      if (stderr.startsWith("bwrap:")) return reject(new Error(stderr));
      const has = (line: string | undefined): boolean => `\n${stdout}`.includes(`\n${line}\n`);
      const passed = !error && stdout.endsWith(`${expect?.finishedLine}\n`);
      resolve({ passed, basePassed: has(expect?.baseLine), timedOut: error?.killed ?? false });
    });
    child.stdin?.end();
  });
}

/** Runs a benchmark's Python case on this machine's own CPython, after its reference if it needs that one's files. */
export async function runNatively(python: string, entry: EvalCase): Promise<NativeOutcome> {
  const root = mkdtempSync(join(tmpdir(), "sandglass-native-"));
  const folder = join(root, "workspace");
  mkdirSync(folder);
  try {
    const reference = entry.reference?.keeps && (await runIn(folder, python, entry.reference));
    return reference && !reference.passed ? reference : await runIn(folder, python, entry);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
