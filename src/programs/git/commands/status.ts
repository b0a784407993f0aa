import type { Task } from "../../../worker/syscalls.ts";
import type { Options } from "../../kit/options.ts";
import { parseArguments } from "../arguments.ts";
import { findPairs, type Pair } from "../diff/pairs.ts";
import { fatal, unsupported } from "../failures.ts";
import { explainTracking, spellDistance, trackingOf } from "../history/tracking.ts";
import { relativePath } from "../paths.ts";
import type { Repository } from "../repository.ts";
import type { Snapshot } from "../store/formats.ts";
import { shortRef } from "../store/refs.ts";
import { snapshotOf } from "../store/trees.ts";
import { Pathspec } from "../work/pathspec.ts";
import { findStrays, type Strays, workSnapshot } from "../work/work-tree.ts";

const LABELS: Readonly<Record<string, string>> = {
  A: "new file",
  D: "deleted",
  M: "modified",
  R: "renamed",
  T: "typechange",
};
/** By which of the three stages there are, as bits. */
const CONFLICTS = [
  "",
  "DD both deleted",
  "AU added by us",
  "UD deleted by them",
  "UA added by them",
  "DU deleted by us",
  "AA both added",
  "UU both modified",
];

interface Status extends Strays {
  readonly staged: Pair[];
  readonly unstaged: Pair[];
  readonly conflicts: [path: string, description: string][];
  readonly hidesUntracked: boolean;
}

function* findStatus(repo: Repository, pathspec: Pathspec, untracked = "normal", listsIgnored = false): Task<Status> {
  const index = yield* repo.index();
  const [head, files] = [
    yield* pathspec.filter(yield* snapshotOf(repo, repo.head)),
    yield* pathspec.filter(index.files),
  ];
  const [work, conflicts]: [Snapshot, Status["conflicts"]] = [yield* workSnapshot(repo, pathspec), []];
  for (const path of yield* pathspec.select(index.conflicts.keys())) {
    conflicts.push([
      path,
      CONFLICTS[index.stagesOf(path).reduce((bits, [stage]) => bits | (1 << (stage - 1)), 0)] as string,
    ]);
    for (const side of [head, work]) side.delete(path);
  }
  const hidesUntracked = untracked === "no";
  const strays = hidesUntracked
    ? { untracked: [], ignored: [] }
    : yield* findStrays(repo, pathspec, { collapses: untracked === "normal", listsIgnored });
  return {
    staged: yield* findPairs(repo, head, files),
    unstaged: yield* findPairs(repo, files, work, false),
    conflicts,
    hidesUntracked,
    ...strays,
  };
}

function describeHead(repo: Repository): string {
  if (repo.branch) return `On branch ${repo.branch}`;
  const detached = detachedAt(repo);
  return detached ? `HEAD detached ${detached}` : "Not currently on any branch.";
}

/** Such as "at v1" or "from 1a2b3c4". */
export function detachedAt(repo: Repository): string | undefined {
  const move = repo.refs.history("HEAD").find(({ message }) => message.startsWith("checkout: moving from "));
  const ref = repo.refs.expand(move?.message.split(" ").at(-1) ?? "") ?? "";
  return (
    move &&
    `${move.id === repo.head ? "at" : "from"} ${/^refs\/(tags|remotes)\//.test(ref) ? shortRef(ref) : repo.short(move.id)}`
  );
}

function describeOperation(repo: Repository, hasConflicts: boolean): string[] {
  if (repo.state("MERGE_HEAD"))
    return hasConflicts
      ? [
          "You have unmerged paths.",
          '  (fix conflicts and run "git commit")',
          '  (use "git merge --abort" to abort the merge)',
          "",
        ]
      : ["All conflicts fixed but you are still merging.", '  (use "git commit" to conclude merge)', ""];
  const [picked, reverted] = [repo.state("CHERRY_PICK_HEAD"), repo.state("REVERT_HEAD")];
  const [id, name] = [(picked ?? reverted)?.trim(), picked ? "cherry-pick" : "revert"];
  if (!id) return [];
  return [
    `You are currently ${name}ing commit ${repo.short(id)}.`,
    `  (${hasConflicts ? "fix conflicts and" : "all conflicts fixed:"} run "git ${name} --continue")`,
    `  (use "git ${name} --skip" to skip this patch)`,
    `  (use "git ${name} --abort" to cancel the ${name} operation)`,
    "",
  ];
}

function conclusionOf(repo: Repository, { staged, unstaged, conflicts, untracked, hidesUntracked }: Status): string[] {
  if (staged.length > 0)
    return hidesUntracked ? ["Untracked files not listed (use -u option to show untracked files)"] : [];
  if (unstaged.length + conflicts.length > 0)
    return ['no changes added to commit (use "git add" and/or "git commit -a")'];
  if (repo.state("MERGE_HEAD")) return [];
  if (untracked.length > 0) return ['nothing added to commit but untracked files present (use "git add" to track)'];
  if (!repo.head) return ['nothing to commit (create/copy files and use "git add" to track)'];
  return [
    hidesUntracked ? "nothing to commit (use -u to show untracked files)" : "nothing to commit, working tree clean",
  ];
}

function* printLong(repo: Repository, status: Status, firstWords: string): Task<void> {
  const { staged, unstaged, conflicts, untracked, ignored } = status;
  const [{ prefix, head }, tracking] = [repo, yield* trackingOf(repo, repo.branch)];
  const name = (path: string): string => repo.quote(relativePath(prefix, path));
  const spellPair = ({ status: letter, oldPath, path }: Pair): string =>
    `${`${LABELS[letter]}:`.padEnd(12)}${letter === "R" ? `${name(oldPath)} -> ` : ""}${name(path)}`;
  const section = (title: string, hints: string[], lines: string[]): string[] =>
    lines.length > 0
      ? [`${title}:`, ...hints.map((hint) => `  (use ${hint})`), ...lines.map((line) => `\t${line}`), ""]
      : [];
  const isMerging = repo.state("MERGE_HEAD") ?? repo.state("CHERRY_PICK_HEAD");
  const unstaging = isMerging ? [] : [`"git ${head ? "restore --staged" : "rm --cached"} <file>..." to unstage`];
  const resolving = conflicts.some(([, text]) => text.includes("deleted"))
    ? '"git add/rm <file>..." as appropriate'
    : '"git add <file>..."';
  const updating = `"git add${unstaged.some((pair) => pair.status === "D") ? "/rm" : ""} <file>..." to update what will be committed`;
  const lines = [
    describeHead(repo),
    head && tracking ? [explainTracking(tracking), ""] : [],
    describeOperation(repo, conflicts.length > 0),
    head ? [] : ["", firstWords, ""],
    section("Changes to be committed", unstaging, staged.map(spellPair)),
    section(
      "Unmerged paths",
      [...unstaging, `${resolving} to mark resolution`],
      conflicts.map(([path, text]) => `${text.slice(3)}:`.padEnd(17) + name(path)),
    ),
    section(
      "Changes not staged for commit",
      [updating, '"git restore <file>..." to discard changes in working directory'],
      unstaged.map(spellPair),
    ),
    section("Untracked files", ['"git add <file>..." to include in what will be committed'], untracked.map(name)),
    section("Ignored files", ['"git add -f <file>..." to include in what will be committed'], ignored.map(name)),
    conclusionOf(repo, status),
  ];
  for (const line of lines.flat()) yield* repo.git.say(line);
}

export function* printStatus(repo: Repository, firstWords = "No commits yet"): Task<void> {
  yield* printLong(repo, yield* findStatus(repo, new Pathspec(repo, [])), firstWords);
}

function* printShort(repo: Repository, status: Status, options: Options): Task<void> {
  const [end, prefix] = [options.has("z") ? "\0" : "\n", options.has("porcelain", "z") ? "" : repo.prefix];
  const name = (path: string): string => (options.has("z") ? path : repo.quote(relativePath(prefix, path), true));
  const print = (line: string): Task<void> => repo.git.tool.print(line + end);
  if (options.has("b")) {
    const tracking = yield* trackingOf(repo, repo.branch);
    const upstream = tracking ? `...${tracking.name}${spellDistance(tracking) && ` [${spellDistance(tracking)}]`}` : "";
    yield* print(`## ${repo.head ? "" : "No commits yet on "}${repo.branch ?? "HEAD (no branch)"}${upstream}`);
  }
  const [staged, unstaged] = [status.staged, status.unstaged].map(
    (pairs) => new Map(pairs.map((pair) => [pair.path, pair])),
  );
  const conflicts = new Map(status.conflicts);
  for (const path of yield* repo.git.sorted(
    new Set([staged, unstaged, conflicts].flatMap((each) => [...(each?.keys() ?? [])])),
  )) {
    const pair = staged?.get(path);
    const names =
      pair?.status !== "R"
        ? name(path)
        : options.has("z")
          ? `${path}\0${pair.oldPath}`
          : `${name(pair.oldPath)} -> ${name(path)}`;
    yield* print(
      `${conflicts.get(path)?.slice(0, 2) ?? (pair?.status ?? " ") + (unstaged?.get(path)?.status ?? " ")} ${names}`,
    );
  }
  for (const path of status.untracked) yield* print(`?? ${name(path)}`);
  for (const path of status.ignored) yield* print(`!! ${name(path)}`);
}

export function* gitStatus(repo: Repository, args: readonly string[]): Task<void> {
  const { options, operands } = parseArguments(args, "s|short long b|branch porcelain=? z u|untracked-files=? ignored");
  const untracked = (options.get("u") ?? repo.config.get("status.showUntrackedFiles") ?? "normal") || "all";
  if (!["no", "normal", "all"].includes(untracked)) throw fatal(`Invalid untracked files mode '${untracked}'`);
  if (!/^(v?1)?$/.test(options.get("porcelain") ?? "")) throw unsupported(`--porcelain=${options.get("porcelain")}`);
  const status = yield* findStatus(repo, new Pathspec(repo, operands), untracked, options.has("ignored"));
  if ((options.last("s", "porcelain", "z", "long") ?? "long") === "long")
    yield* printLong(repo, status, "No commits yet");
  else yield* printShort(repo, status, options);
}
