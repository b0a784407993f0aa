import { attempt } from "../../../fs/errno.ts";
import { O_TRUNC } from "../../../fs/open-flags.ts";
import { childPath, dirname } from "../../../fs/paths.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { readLines } from "../../diff/compare-files.ts";
import { type Options, parseChoice } from "../../kit/options.ts";
import { decode, encode } from "../../kit/text.ts";
import { Pattern } from "../../pattern/pattern.ts";
import { countOption, parseArguments } from "../arguments.ts";
import { applyHunks } from "../diff/apply-hunks.ts";
import { applyBinary } from "../diff/binary.ts";
import { whiteSpaceErrors } from "../diff/check.ts";
import { linesOf } from "../diff/lines.ts";
import { type FileChange, readPatch, recounted, reversedChange } from "../diff/read-patch.ts";
import { spellBars, spellTotals } from "../diff/stat.ts";
import { refusal, unsupported } from "../failures.ts";
import { checkPath, foldersOf } from "../paths.ts";
import { Repository } from "../repository.ts";
import type { Session } from "../session.ts";
import { digestOf, framed } from "../store/codec.ts";
import { Mode } from "../store/formats.ts";
import { contentOfEntry, workEntry } from "../work/work-tree.ts";

const SPEC = `check stat numstat apply R|reverse p= directory= cached index 3|3way v|verbose q|quiet whitespace= recount
  ignore-whitespace|ignore-space-change unidiff-zero allow-empty include= exclude= binary`;

interface Version {
  readonly bytes: Uint8Array;
  readonly mode: number;
}

const pathOf = ({ before, after }: FileChange): string => (after.path ?? before.path) as string;

const isRenameOrCopy = ({ before, after }: FileChange): boolean =>
  before.path !== undefined && after.path !== undefined && before.path !== after.path;

/** Works out every file's new version before it writes any, so a patch applies whole or not at all. */
class Application {
  readonly #git: Session;
  readonly #options: Options;
  readonly #root: string;
  /** Set if the index is patched too. */
  readonly #repo: Repository | undefined;
  /** Undefined for a file that goes. */
  readonly #results = new Map<string, Version | undefined>();

  constructor(git: Session, options: Options, root: string) {
    this.#git = git;
    this.#options = options;
    this.#root = root;
    this.#repo = options.has("cached", "index", "3") ? Repository.demand(git) : undefined;
  }

  /** A patch lists its files by name, so a rename or a copy is of the file as it was before all of them. */
  *addPatch(changes: readonly FileChange[]): Task<void> {
    const sources = new Map<FileChange, Version | undefined>();
    for (const change of changes.filter(isRenameOrCopy))
      sources.set(change, yield* this.#read(change.before.path as string));
    for (const { before, isCopy } of sources.keys()) if (!isCopy) this.#results.set(before.path as string, undefined);
    for (const change of changes) {
      if (this.#options.has("v")) yield* this.#git.warn(`Checking patch ${pathOf(change)}...`);
      const { path } = change.before;
      yield* this.#add(
        change,
        path === undefined || sources.has(change) ? sources.get(change) : yield* this.#read(path),
      );
    }
  }

  *#add(change: FileChange, old: Version | undefined): Task<void> {
    const { before, after } = change;
    const place = this.#options.has("cached") ? "index" : "working directory";
    if (before.path !== undefined && !old)
      throw refusal(`${before.path}: ${this.#repo ? "does not exist in index" : "No such file or directory"}`);
    if (after.path !== undefined && after.path !== before.path && (yield* this.#read(after.path)))
      throw refusal(`${after.path}: already exists in ${place}`);
    const bytes = yield* this.#patched(change, old?.bytes ?? new Uint8Array());
    const mode = after.mode ?? old?.mode ?? Mode.FILE;
    if (mode === Mode.MODULE) throw unsupported("a patch to a submodule");
    if (after.path === undefined && bytes.length > 0)
      throw refusal(`${before.path}: removal patch leaves file contents`);
    this.#results.set(pathOf(change), after.path === undefined ? undefined : { bytes, mode });
  }

  /** A patch could otherwise make a link, and then write through it. */
  refuseLinks(): void {
    const isLink = (path: string): boolean =>
      this.#results.has(path)
        ? this.#results.get(path)?.mode === Mode.LINK
        : this.#git.inodeAt(childPath(this.#root, path))?.kind === "symlink";
    for (const path of this.#results.keys())
      if (foldersOf(path).some(isLink)) throw refusal(`affected file '${path}' is beyond a symbolic link`);
  }

  /** A file may take a folder's place, or a folder a file's, only if the patch removes all that is there. */
  refuseObstacles(): void {
    if (this.#options.has("cached")) return;
    const git = this.#git;
    const kindAt = (path: string): string | undefined => git.inodeAt(childPath(this.#root, path))?.kind;
    const isFile = (path: string): boolean =>
      this.#results.has(path) ? this.#results.get(path) !== undefined : (kindAt(path) ?? "directory") !== "directory";
    const holdsFiles = (folder: string): boolean =>
      kindAt(folder) === "directory" &&
      git
        .namesIn(childPath(this.#root, folder))
        .some((name) => isFile(`${folder}/${name}`) || holdsFiles(`${folder}/${name}`));
    for (const [path, version] of this.#results) {
      if (version && foldersOf(path).some(isFile)) throw refusal(`${path}: Not a directory`);
      if (holdsFiles(path)) throw refusal(`${path}: Is a directory`);
    }
  }

  *write(): Task<void> {
    if (!this.#options.has("cached")) yield* this.#writeFiles();
    if (!this.#repo) return;
    const index = yield* this.#repo.index();
    for (const [path, version] of this.#results)
      index.set(path, version && { mode: version.mode, id: yield* this.#repo.objects.write("blob", version.bytes) });
    yield* this.#repo.saveIndex();
  }

  *#writeFiles(): Task<void> {
    const git = this.#git;
    for (const [path, version] of this.#results) {
      yield* git.removeAll(childPath(this.#root, path));
      if (!version) git.prune(childPath(this.#root, path), this.#root);
    }
    for (const [path, version] of this.#results) {
      const file = childPath(this.#root, path);
      if (version) git.makeFolder(dirname(file));
      if (version?.mode === Mode.LINK) git.files.symlink(decode(version.bytes), file);
      else if (version) yield* git.write(file, version.bytes, O_TRUNC, version.mode & 0o100 ? 0o777 : 0o666);
    }
  }

  *#read(path: string): Task<Version | undefined> {
    checkPath(path);
    if (this.#results.has(path)) return this.#results.get(path);
    const repo = this.#repo;
    const staged = repo && (yield* repo.index()).files.get(path);
    if (repo && staged) {
      const isSame = this.#options.has("cached") || (yield* workEntry(repo, path, staged))?.id === staged.id;
      if (!isSame) throw refusal(`${path}: does not match index`);
      return { mode: staged.mode, bytes: yield* contentOfEntry(repo, staged) };
    }
    const inode = this.#options.has("cached") ? undefined : this.#git.inodeAt(childPath(this.#root, path));
    if (inode && inode.kind !== "directory" && repo)
      throw refusal(`${path}: is in the working directory, and not in the index`);
    if (inode?.kind === "symlink") return { mode: Mode.LINK, bytes: encode(inode.target) };
    if (inode?.kind !== "file") return undefined;
    return { mode: inode.mode & 0o100 ? Mode.PROGRAM : Mode.FILE, bytes: yield* this.#git.bytesOf(inode.content) };
  }

  *#patched(change: FileChange, old: Uint8Array): Task<Uint8Array> {
    const git = this.#git;
    const path = change.before.path ?? pathOf(change);
    const failure = (why: string): Error => refusal(`${why}\nerror: ${path}: patch does not apply`);
    if (change.binary) {
      const [hunk] = change.binary;
      if (!hunk) throw failure(`cannot apply binary patch to '${path}' without full index line`);
      const isFor =
        change.before.path === undefined || (yield* digestOf(git, framed("blob", old))) === change.before.id;
      if (!isFor) throw failure(`the patch applies to another version of '${path}'`);
      return yield* applyBinary(git, old, hunk);
    }
    if (change.hunks.length === 0) return old;
    const leniency = {
      ignoresSpace: this.#options.has("ignore-whitespace"),
      allowsNoContext: this.#options.has("unidiff-zero"),
    };
    const result = yield* applyHunks(git, yield* linesOf(git, old), change.hunks, leniency);
    if (Array.isArray(result)) return encode(result.join(""));
    const noMerge = this.#options.has("3")
      ? "\nerror: falling back to a three-way merge is not supported in this sandbox"
      : "";
    throw failure(`patch failed: ${path}:${result.start + 1}${noMerge}`);
  }
}

/** The first `--include` or `--exclude` that matches decides. */
function* isWanted(git: Session, options: Options, path: string): Task<boolean> {
  for (const [key, glob] of options.list.filter(([key]) => key === "include" || key === "exclude"))
    if (yield* new Pattern(glob).matches(path, git.tool.process)) return key === "include";
  return !options.has("include");
}

function* readPatches(git: Session, options: Options, names: readonly string[], prefix: string): Task<FileChange[][]> {
  const patches: FileChange[][] = [];
  for (const name of names.length > 0 ? names : ["-"]) {
    const reader = attempt(() => git.tool.open(name));
    if (!reader) throw refusal(`can't open patch '${name}': No such file or directory`, 128);
    const lines = yield* readLines(git.tool, reader);
    yield* git.work(500 * lines.length);
    const found = readPatch(options.has("recount") ? recounted(lines) : lines, countOption(options, "p", 1));
    if (found.length === 0 && !options.has("allow-empty"))
      throw refusal('No valid patches in input (allow with "--allow-empty")', 128);
    // git's own patches name files from the top, and others from the current folder.
    const start =
      (lines.some((line) => line.startsWith("diff --git ")) ? "" : prefix) +
      (options.get("directory")?.replace(/\/*$/, "/") ?? "");
    const changes: FileChange[] = [];
    patches.push(changes);
    for (const change of options.has("R") ? found.map(reversedChange).reverse() : found) {
      for (const side of [change.before, change.after]) side.path &&= start + side.path;
      if (pathOf(change).startsWith(prefix) && (yield* isWanted(git, options, pathOf(change)))) changes.push(change);
    }
  }
  return patches;
}

function* printStats(git: Session, options: Options, changes: readonly FileChange[]): Task<void> {
  const tallies = changes.map((change) => {
    const count = (mark: string): number =>
      change.hunks.flatMap(({ lines }) => lines).filter((line) => line[0] === mark).length;
    return {
      name: pathOf(change),
      added: count("+"),
      removed: count("-"),
      sizes: change.binary && ([0, change.binary[0]?.size ?? 0] as const),
      isUnmerged: false,
    };
  });
  if (options.has("stat")) for (const line of [...spellBars(tallies, 80), spellTotals(tallies)]) yield* git.say(line);
  for (const { name, added, removed, sizes } of options.has("numstat") ? tallies : [])
    yield* git.say(`${sizes ? "-\t-" : `${added}\t${removed}`}\t${name}`);
}

/** The line without the white space that git finds wrong. In a file whose old lines end in CRLF, so may the new. */
function fixerFor({ hunks }: FileChange): (line: string) => string {
  const hasCrlf = hunks.some(({ lines }) => lines.some((line) => line[0] !== "+" && line.endsWith("\r\n")));
  return (line) => {
    const ending = hasCrlf && line.endsWith("\r\n") ? "\r\n" : line.endsWith("\n") ? "\n" : "";
    const text = line.slice(0, line.length - ending.length);
    if (line[0] !== "+" || whiteSpaceErrors(text.slice(1)).length === 0) return line;
    return (
      text.trimEnd().replace(/^\+[ \t]*\t/, (indent) => indent.replace(/ {8}/g, "\t").replaceAll(" ", "")) + ending
    );
  };
}

function* treatWhiteSpace(git: Session, options: Options, changes: readonly FileChange[]): Task<void> {
  const actions = ["nowarn", "warn", "fix", "strip", "error", "error-all"];
  const action = parseChoice(options.get("whitespace") ?? "warn", "--whitespace", actions);
  const count = changes.flatMap((change) => {
    const fix = fixerFor(change);
    return change.hunks.flatMap(({ lines }) => lines.filter((line) => fix(line) !== line));
  }).length;
  const finding = `${count} ${count === 1 ? "line adds" : "lines add"} whitespace errors.`;
  if (count === 0 || action === "nowarn") return;
  if (action.startsWith("error")) throw refusal(finding, 128);
  if (action === "warn") return yield* options.has("q") ? git.work(0) : git.warn(`warning: ${finding}`);
  for (const change of changes) {
    const fix = fixerFor(change);
    change.hunks = change.hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(fix) }));
  }
}

export function* gitApply(git: Session, args: readonly string[]): Task<void> {
  const { options, operands } = parseArguments(args, SPEC);
  const repo = Repository.find(git);
  const patches = yield* readPatches(git, options, operands, repo?.top ? repo.prefix : "");
  const changes = patches.flat();
  yield* printStats(git, options, changes);
  const onlyReports = options.has("stat", "numstat", "check") && !options.has("apply");
  if (onlyReports && !options.has("check")) return;
  if (!onlyReports || options.has("whitespace")) yield* treatWhiteSpace(git, options, changes);
  const application = new Application(git, options, repo?.top ?? git.files.cwd);
  for (const patch of patches) yield* application.addPatch(patch);
  application.refuseLinks();
  application.refuseObstacles();
  if (onlyReports) return;
  yield* application.write();
  for (const change of options.has("v") ? changes : []) yield* git.warn(`Applied patch ${pathOf(change)} cleanly.`);
}
