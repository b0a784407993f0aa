import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createProject, execute } from "../user-project.ts";
import { type Score, type Suite, scoreChecks } from "./suite.ts";

const BUILD_MS = 600_000;
const PROGRAM = `import { run } from "sandglass";
  process.stdout.write((await run({ language: "ts", code: "console.log(6 * 7 as number)" })).stdout);`;

/** A repository of the files as they are now, committed or not. */
async function commitFilesTo(folder: string): Promise<void> {
  const { stdout } = await execute("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], ".");
  for (const path of stdout.split("\0").filter(existsSync)) cpSync(path, join(folder, path));
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "--all"], [...identity, "commit", "-m", "Test"]])
    await execute("git", args, folder);
}

/** An install from a git URL must build the package. */
export const gitInstallSuite: Suite = {
  name: "git-install",
  async score(): Promise<Score> {
    const [repository, project] = [createProject(), createProject()];
    try {
      await commitFilesTo(repository.folder);
      await project.install(`git+${pathToFileURL(repository.folder)}`, BUILD_MS);
      const printed = await project.node("--input-type=module", "-e", PROGRAM);
      return scoreChecks({ run: printed !== "42\n" && `it printed ${JSON.stringify(printed)}` }, "on Node");
    } finally {
      for (const each of [repository, project]) each.remove();
    }
  },
};
