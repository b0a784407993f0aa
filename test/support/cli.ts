import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";

export const CLI = resolve("dist/cli.js");

/** A folder with these files and a store of its own, in which to run the built command. */
export function cliIn(files = {}) {
  const cwd = mkdtempSync(join(tmpdir(), "sandglass-cli-"));
  const env = { ...process.env, SANDGLASS_STORE: join(cwd, "store"), TOKEN: "hunter2" };
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  for (const [name, data] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), data);
  }
  /** Its input stays open until a test ends it. */
  function start(program, args) {
    const child = spawn(program, args, { cwd, env: { ...env, NODE: process.execPath, CLI } });
    onTestFinished(() => void child.kill("SIGKILL"));
    const seen = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (seen[name] += text));
    const ended = new Promise((done) => child.on("close", (code) => done({ ...seen, code })));
    return Object.assign(ended, { child, seen });
  }
  /** Words are split at spaces, but for those given one by one. */
  const cli = (line, ...more) => start(process.execPath, [CLI, ...line.split(" ").filter(Boolean), ...more]);
  /** Runs a shell line at a terminal that util-linux's `script` makes. `sandglass` in it is the built command. */
  const atTerminal = (line) => start("script", ["-qec", `sandglass() { "$NODE" "$CLI" "$@"; }; ${line}`, "/dev/null"]);
  return { cwd, env, cli, atTerminal, read: (name) => readFileSync(join(cwd, name), "utf8") };
}
