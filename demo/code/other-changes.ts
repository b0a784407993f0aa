import { createSandbox, type FileInfo, type Sandbox, type Store } from "sandglass";
import { counted } from "../../src/integrations/widgets/describe.ts";
import { isWithin, relative, WORKSPACE } from "./paths.ts";

const UNSAVED_FOLDERS = ["/tmp", "/dev"];
const MAX_NAMED = 3;

const repositoryOf = (path: string): string | undefined => /^(.*?\/\.git)(\/|$)/.exec(path)?.[1];

/** What a snapshot holds and its patch leaves out: folders, git's own files, and all outside the workspace. */
async function entriesBesidePatch(box: Sandbox): Promise<Map<string, FileInfo>> {
  const all = await box.files.list("/", { recursive: true });
  const saved = all.filter(({ path }) => !UNSAVED_FOLDERS.some((folder) => isWithin(path, folder)));
  const parents = new Set(saved.map(({ path }) => path.slice(0, path.lastIndexOf("/"))));
  const wanted = saved.filter(({ path, type }) =>
    type === "directory" ? !parents.has(path) : repositoryOf(path) !== undefined || !isWithin(path, WORKSPACE),
  );
  return new Map(wanted.map((entry) => [entry.path, entry]));
}

async function hasSameBytes(first: Sandbox, second: Sandbox, path: string): Promise<boolean> {
  const one = await first.files.read(path, { as: "bytes" });
  const other = await second.files.read(path, { as: "bytes" });
  return one.every((byte, at) => byte === other[at]);
}

async function changedPaths(now: Sandbox, then: Sandbox): Promise<string[]> {
  const [present, past] = await Promise.all([entriesBesidePatch(now), entriesBesidePatch(then)]);
  const changed: string[] = [];
  for (const path of new Set([...present.keys(), ...past.keys()])) {
    const [one, other] = [present.get(path), past.get(path)];
    let isSame = one?.type === other?.type && one?.size === other?.size;
    // A folder that is empty on one side only has gained or lost files, and those tell of it.
    if ((one ?? other)?.type === "directory")
      isSame = (await now.files.exists(path)) && (await then.files.exists(path));
    else if (isSame && one?.type === "file") isSame = await hasSameBytes(now, then, path);
    if (!isSame) changed.push(path);
  }
  return changed;
}

async function commitsIn(box: Sandbox, repository: string): Promise<Set<string>> {
  if (!(await box.files.exists(repository))) return new Set();
  const { stdout } = await box.run(["/usr/bin/git", "rev-list", "--all"], { cwd: `${repository}/..` });
  return new Set(stdout.split("\n").filter(Boolean));
}

async function describeRepository(now: Sandbox, then: Sandbox, repository: string): Promise<string> {
  const [present, past] = await Promise.all([commitsIn(now, repository), commitsIn(then, repository)]);
  const lost = [...present].filter((commit) => !past.has(commit)).length;
  const regained = [...past].filter((commit) => !present.has(commit)).length;
  const name = isWithin(repository, WORKSPACE) ? relative(repository) : repository;
  const effects = [
    lost > 0 && `remove ${counted(lost, "git commit")}`,
    regained > 0 && `bring back ${counted(regained, "git commit")}`,
  ].filter(Boolean);
  return `Restore would ${effects.join(" and ") || "change git's branches, staged files or settings"} in ${name}.`;
}

function named(paths: readonly string[]): string {
  return (
    paths.slice(0, MAX_NAMED).join(", ") + (paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : "")
  );
}

/** In sentences, what a restore would change that `files.changes` does not show. */
export async function changesBesidePatch(box: Sandbox, store: Store, snapshot: string): Promise<string[]> {
  // A copy, so that a program that is running cannot change the files halfway.
  const now = await box.fork();
  let then: Sandbox | undefined;
  try {
    then = await createSandbox({ store, from: snapshot });
    const changed = await changedPaths(now, then);
    const sentences: string[] = [];
    for (const repository of new Set(changed.flatMap((path) => repositoryOf(path) ?? []))) {
      sentences.push(await describeRepository(now, then, repository));
    }
    const rest = changed.filter((path) => repositoryOf(path) === undefined);
    const folders = rest.filter((path) => isWithin(path, WORKSPACE)).map(relative);
    const outside = rest.filter((path) => !isWithin(path, WORKSPACE));
    if (folders.length > 0) sentences.push(`Empty folders were added or removed: ${named(folders)}.`);
    if (outside.length > 0) sentences.push(`Files outside the project's folder have changed too: ${named(outside)}.`);
    return sentences;
  } finally {
    await Promise.all([now.destroy(), then?.destroy()]);
  }
}
