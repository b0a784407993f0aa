import { childPath, isWithin } from "../../../fs/paths.ts";
import type { Task } from "../../../worker/syscalls.ts";
import type { Options } from "../../kit/options.ts";
import { countOption, parseArguments } from "../arguments.ts";
import { fatal, usage } from "../failures.ts";
import { mustResolve, refOf, resolve } from "../history/revisions.ts";
import { isAncestor, mergeBases } from "../history/walk.ts";
import { foldersOf, relativePath } from "../paths.ts";
import { Repository } from "../repository.ts";
import type { Session } from "../session.ts";
import { digestOf, framed } from "../store/codec.ts";
import { type Entry, isSameEntry, Mode, OBJECT_TYPES, parseTree, spellMode, typeOfMode } from "../store/formats.ts";
import { isFullRefName, shortRef } from "../store/refs.ts";
import { peel, readTree } from "../store/trees.ts";
import { Ignores } from "../work/ignore.ts";
import { Pathspec, pathFromTop } from "../work/pathspec.ts";
import { findStrays, workEntry, workInode } from "../work/work-tree.ts";
import { demandMatches } from "./restore.ts";

function revParseFlag(repo: Repository, flag: string): string | undefined {
  const { top, folder, prefix, git } = repo;
  const isInFolder = isWithin(folder, git.files.cwd);
  const answers: Record<string, () => unknown> = {
    "--show-toplevel": () => repo.root,
    "--git-dir": () => (git.files.cwd === folder ? "." : folder === childPath(git.files.cwd, ".git") ? ".git" : folder),
    "--absolute-git-dir": () => folder,
    "--show-prefix": () => prefix,
    "--show-cdup": () => "../".repeat(foldersOf(prefix).length),
    "--is-inside-work-tree": () => top !== undefined && !isInFolder,
    "--is-inside-git-dir": () => isInFolder,
    "--is-bare-repository": () => repo.config.isOn("core.bare"),
    "--is-shallow-repository": () => repo.shallow.size > 0,
  };
  return flag.startsWith("--") && answers[flag] ? String(answers[flag]()) : undefined;
}

export function* gitRevParse(repo: Repository, args: readonly string[]): Task<number> {
  const { options, words } = parseArguments(
    args.filter((word) => revParseFlag(repo, word) === undefined),
    "verify q|quiet short=? abbrev-ref symbolic-full-name",
  );
  if (options.has("verify") && !(words.length === 1 && (yield* resolve(repo, words[0] as string)))) {
    if (options.has("q")) return 1;
    throw fatal("Needed a single revision");
  }
  for (const word of args) {
    const answer = revParseFlag(repo, word);
    if (answer !== undefined) yield* repo.git.say(answer);
    if (word.startsWith("-")) continue;
    const [id, ref] = [yield* mustResolve(repo, word), refOf(repo, word)];
    if (!options.has("abbrev-ref", "symbolic-full-name"))
      yield* repo.git.say(
        options.has("short") ? repo.objects.abbreviate(id, Math.max(4, countOption(options, "short", 7))) : id,
      );
    else if (ref)
      yield* repo.git.say(options.has("abbrev-ref") ? shortRef(repo.refs.follow(ref)) : repo.refs.follow(ref));
  }
  return 0;
}

function printPath(repo: Repository, options: Options, start: string, path: string): Task<void> {
  const name = options.has("full-name") ? path : relativePath(repo.prefix, path);
  return repo.git.tool.print(start + (options.has("z") ? `${name}\0` : `${repo.quote(name)}\n`));
}

export function* gitLsFiles(repo: Repository, args: readonly string[]): Task<void> {
  const spec =
    "c|cached s|stage u|unmerged o|others m|modified d|deleted i|ignored exclude-standard directory z full-name error-unmatch";
  const { options, operands } = parseArguments(args, spec);
  const [index, pathspec] = [yield* repo.index(), new Pathspec(repo, operands.length > 0 ? operands : ["."])];
  if (options.has("i") && !(options.has("o", "c") && options.has("exclude-standard")))
    throw fatal("ls-files -i needs --exclude-standard, and -o or -c");
  if (options.has("o")) {
    const strays = yield* findStrays(repo, pathspec, {
      ignoresNothing: !options.has("exclude-standard"),
      listsIgnored: options.has("i"),
      collapses: options.has("directory"),
    });
    for (const path of options.has("i") ? strays.ignored : strays.untracked) yield* printPath(repo, options, "", path);
  }
  const ignores = new Ignores(repo);
  for (const path of yield* pathspec.select(options.has("u") ? index.conflicts.keys() : index.paths())) {
    if (options.has("i") && !(yield* ignores.ruleFor(path, false))) continue;
    for (const [number, entry] of index.stagesOf(path)) {
      const work = options.has("m", "d") ? yield* workEntry(repo, path, entry) : entry;
      const reasons = [
        options.has("c", "s", "u") || !options.has("o", "m", "d"),
        options.has("d") && !work,
        options.has("m") && !isSameEntry(work, entry),
      ];
      const start = options.has("s", "u") ? `${spellMode(entry.mode)} ${entry.id} ${number}\t` : "";
      for (const isListed of reasons) if (isListed) yield* printPath(repo, options, start, path);
    }
  }
  if (options.has("error-unmatch")) demandMatches(pathspec);
}

const spellEntry = ({ mode, id }: Entry): string => `${spellMode(mode)} ${typeOfMode(mode)} ${id}\t`;

export function* gitLsTree(repo: Repository, args: readonly string[]): Task<void> {
  const { options, operands } = parseArguments(args, "r name-only z full-name");
  const [word, ...words] = operands;
  if (!word) throw usage("ls-tree [-r] [--name-only] <tree-ish> [<path>...]");
  const paths = (words.length > 0 ? words : ["."]).map(
    (given) => pathFromTop(repo, given) + (/(^|\/)\.{0,2}$/.test(given) ? "/" : ""),
  );
  function* list(id: string, prefix: string): Task<void> {
    for (const [name, entry] of yield* readTree(repo, id)) {
      const path = prefix + name;
      const isChosen = paths.some((each) => each === "/" || isWithin(each.replace(/\/$/, ""), path));
      if (
        entry.mode === Mode.TREE &&
        ((isChosen && options.has("r")) || paths.some((each) => each.startsWith(`${path}/`)))
      )
        yield* list(entry.id, `${path}/`);
      else if (isChosen) yield* printPath(repo, options, options.has("name-only") ? "" : spellEntry(entry), path);
    }
  }
  yield* list(yield* mustResolve(repo, word, "tree"), "");
}

export function* gitCatFile(repo: Repository, args: readonly string[]): Task<number> {
  const { options, operands } = parseArguments(args, "t s e p");
  const [word, wanted] = [operands.at(-1), OBJECT_TYPES.find((type) => operands.length === 2 && type === operands[0])];
  if (!word || options.list.length + operands.length !== 2 || (operands.length === 2 && !wanted))
    throw usage("cat-file (-t | -s | -e | -p | <type>) <object>");
  const id = yield* resolve(repo, word);
  if (!id) throw fatal(`Not a valid object name ${word}`);
  if (options.has("e")) return Number(!repo.objects.has(id));
  const { type, body } = yield* repo.objects.read(wanted ? yield* peel(repo, id, wanted) : id);
  if (options.has("t", "s")) yield* repo.git.say(options.has("t") ? type : `${body.length}`);
  else if (wanted || type !== "tree") yield* repo.git.tool.out.writeBytes(body);
  else for (const [name, entry] of parseTree(id, body)) yield* repo.git.say(spellEntry(entry) + repo.quote(name));
  return 0;
}

export function* gitHashObject(git: Session, args: readonly string[]): Task<void> {
  const { options, operands } = parseArguments(args, "w stdin");
  const repo = options.has("w") ? Repository.demand(git) : undefined;
  for (const name of options.has("stdin") ? ["-", ...operands] : operands) {
    const bytes = yield* git.tool.mustOpen(name).allBytes();
    yield* git.say(yield* repo ? repo.objects.write("blob", bytes) : digestOf(git, framed("blob", bytes)));
  }
}

export function* gitMergeBase(repo: Repository, args: readonly string[]): Task<number> {
  const { options, operands } = parseArguments(args, "a|all is-ancestor");
  if (operands.length !== 2) throw usage("merge-base [--all | --is-ancestor] <commit> <commit>");
  const [left, right] = [
    yield* mustResolve(repo, operands[0] as string, "commit"),
    yield* mustResolve(repo, operands[1] as string, "commit"),
  ];
  if (options.has("is-ancestor")) return Number(!(yield* isAncestor(repo, left, right)));
  const bases = yield* mergeBases(repo, [left], right);
  for (const id of options.has("a") ? bases : bases.slice(0, 1)) yield* repo.git.say(id);
  return Number(bases.length === 0);
}

export function* gitSymbolicRef(repo: Repository, args: readonly string[]): Task<number> {
  const { options, operands } = parseArguments(args, "short q|quiet");
  const [name = "", target] = operands;
  if (!isFullRefName(name) || operands.length > 2 || target?.startsWith("refs/") === false)
    throw usage("symbolic-ref [--short] <name> [refs/<ref>]");
  const current = repo.refs.follow(name);
  if (target) yield* repo.refs.point(name, target);
  else if (current !== name) yield* repo.git.say(options.has("short") ? shortRef(current) : current);
  else if (options.has("q")) return 1;
  else throw fatal(`ref ${name} is not a symbolic ref`);
  return 0;
}

export function* gitShowRef(repo: Repository, args: readonly string[]): Task<number> {
  const { options, operands } = parseArguments(args, "heads tags verify q|quiet s|hash");
  const isNamed = (name: string): boolean =>
    operands.some((word) => name === word || (!options.has("verify") && name.endsWith(`/${word}`)));
  const isOfKind = (name: string): boolean => !options.has("heads", "tags") || options.has(name.split("/")[1] ?? "");
  const refs = [...(yield* repo.refs.list())].filter(
    ([name]) => isOfKind(name) && (operands.length === 0 || isNamed(name)),
  );
  if (!options.has("q")) for (const [name, id] of refs) yield* repo.git.say(options.has("s") ? id : `${id} ${name}`);
  return Number(refs.length < (options.has("verify") ? operands.length : 1));
}

export function* gitCheckIgnore(repo: Repository, args: readonly string[]): Task<number> {
  const { options, operands } = parseArguments(args, "q|quiet v|verbose");
  const [index, ignores] = [yield* repo.index(), new Ignores(repo)];
  if (operands.length === 0) throw fatal("no path specified");
  let status = 1;
  for (const word of operands) {
    const path = pathFromTop(repo, word);
    const rule =
      path &&
      !index.has(path) &&
      (yield* ignores.ruleFor(path, word.endsWith("/") || workInode(repo, path)?.kind === "directory"));
    if (rule) status = 0;
    if (rule && !options.has("q"))
      yield* repo.git.say((options.has("v") ? `${rule.source}:${rule.text}\t` : "") + repo.quote(word));
  }
  return status;
}
