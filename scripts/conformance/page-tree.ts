import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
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
  const scratch = mkdtempSync(join(tmpdir(), "sandglass-tree-"));
  const archive = join(scratch, "tree.tar.gz");
  try {
    execFileSync("tar", ["-cf", archive, "-I", "gzip -1", "-C", folder, ...parts]);
    // It is too large for the browser's control channel, so the page reads it as a file that the visitor chose.
    await page.evaluate(() => document.body.append(Object.assign(document.createElement("input"), { type: "file" })));
    await page.locator("input").setInputFiles(archive);
    await page.locator("input").evaluate(async ({ files }: HTMLInputElement) => {
      globalThis.treeBox = await sandglass.createSandbox({ diskBytes: 2 ** 30 });
      await treeBox.restore(new Uint8Array(await new Response(files?.[0]).arrayBuffer()));
    });
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

/** Runs in a fork of that sandbox, so that no run sees what another has left. */
export function runInCopy(
  page: Page,
  command: Command,
  options: RunOptions,
  files: Record<string, string> = {},
): Promise<Outcome> {
  return page.evaluate(
    async (request) => {
      const [command, options, files] = JSON.parse(request) as [Command, RunOptions, Record<string, string>];
      const box = await treeBox.fork();
      for (const [path, text] of Object.entries(files)) await box.files.write(path, text);
      const { exitCode, stoppedBy, stdout, stderr, durationMs, peakMemoryBytes } = await box.run(command, options);
      await box.close();
      return { exitCode, stoppedBy, stdout, stderr, durationMs, peakMemoryBytes };
    },
    JSON.stringify([command, options, files]),
  );
}
