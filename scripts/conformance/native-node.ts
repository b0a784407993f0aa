import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { SYSTEM_FOLDERS } from "./native.ts";

export interface NativeRun {
  /** These parts of the folder show in /workspace, and cannot be changed. */
  readonly folder: string;
  readonly parts: readonly string[];
  /** Relative to /workspace. */
  readonly files?: Readonly<Record<string, string>>;
  readonly cwd?: string;
  readonly timeoutMs: number;
}

export interface NativeResult {
  readonly exitCode: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs this machine's Node under bubblewrap, where the only network is a loopback of its own. */
export async function runNodeNatively(argv: readonly string[], run: NativeRun): Promise<NativeResult> {
  const workspace = mkdtempSync(join(tmpdir(), "sandglass-native-"));
  for (const [path, text] of Object.entries(run.files ?? {})) {
    mkdirSync(dirname(join(workspace, path)), { recursive: true });
    writeFileSync(join(workspace, path), text);
  }
  const args = [
    ...["--unshare-all", "--die-with-parent", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp"],
    ...[...SYSTEM_FOLDERS, process.execPath, "/etc/hosts"].flatMap((path) => ["--ro-bind-try", path, path]),
    ...["--bind", workspace, "/workspace", "--chdir", run.cwd ?? "/workspace"],
    ...run.parts.flatMap((part) => ["--ro-bind", resolve(run.folder, part), `/workspace/${part}`]),
    ...[process.execPath, ...argv],
  ];
  const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: "/tmp", LANG: "C.UTF-8", TZ: "UTC" };
  try {
    return await new Promise((settle, reject) => {
      const options = { env, timeout: run.timeoutMs, maxBuffer: 2 ** 28 };
      const child = execFile("bwrap", args, options, (_error, stdout, stderr) => {
        if (stderr.startsWith("bwrap:")) reject(new Error(stderr));
        else settle({ exitCode: child.exitCode, stdout, stderr });
      });
      child.stdin?.end();
    });
  } finally {
    rmSync(workspace, { recursive: true, force: true });
  }
}
