import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { createProject, execute } from "../support/packed.ts";

const BUILD_MS = 600_000;

test("an install from a git URL builds the package", { timeout: BUILD_MS }, async () => {
  const [repository, project] = [createProject(), createProject()];
  onTestFinished(() => [repository, project].forEach((each) => void each.remove()));
  // A repository of the files as they are now, committed or not.
  const { stdout } = await execute("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], ".");
  for (const path of stdout.split("\0").filter(existsSync)) cpSync(path, join(repository.folder, path));
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  for (const args of [["init"], ["add", "--all"], [...identity, "commit", "-m", "Test"]])
    await execute("git", args, repository.folder);

  await project.install(`git+${pathToFileURL(repository.folder)}`, BUILD_MS);
  const code =
    'import { run } from "sandglass"; console.log((await run({ language: "ts", code: "console.log(6 * 7 as number)" })).stdout)';
  expect(await project.node("--input-type=module", "-e", code)).toBe("42\n\n");
});
