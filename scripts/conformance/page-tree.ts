import { execFileSync } from "node:child_process";
import type { Page } from "playwright";
import type { Command, RunOptions, RunResult, Sandbox } from "sandglass";

declare global {
  var treeBox: Sandbox;
}

export type Outcome = Pick<
  RunResult,
  "exitCode" | "stoppedBy" | "stdout" | "stderr" | "durationMs" | "peakMemoryBytes"
>;

/** Gives the page a sandbox whose workspace holds these parts of a folder. */
export async function openTree(page: Page, folder: string, parts: readonly string[]): Promise<void> {
  const args = ["-c", "-I", "gzip -1", "--transform", "s,^,workspace/,S", "-C", folder, ...parts];
  const body = execFileSync("tar", args, { maxBuffer: 2 ** 30 });
  const path = "/tree.tar.gz";
  await page.route(`**${path}`, (route) => route.fulfill({ body }), { times: 1 });
  await page.evaluate(async (path) => {
    globalThis.treeBox = await sandglass.createSandbox();
    await treeBox.restore(new Uint8Array(await (await fetch(path)).arrayBuffer()));
  }, path);
}

/** Runs in a fork of that sandbox, so that no run sees what another has left. */
export function runInCopy(page: Page, command: Command, options: RunOptions = {}): Promise<Outcome> {
  return page.evaluate(
    async (request) => {
      const [command, options] = JSON.parse(request) as [Command, RunOptions];
      const box = await treeBox.fork();
      const { exitCode, stoppedBy, stdout, stderr, durationMs, peakMemoryBytes } = await box.run(command, options);
      await box.close();
      return { exitCode, stoppedBy, stdout, stderr, durationMs, peakMemoryBytes };
    },
    JSON.stringify([command, options]),
  );
}
