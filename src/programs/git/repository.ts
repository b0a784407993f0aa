import type { Content } from "../../fs/content.ts";
import { EXECUTE } from "../../fs/inode.ts";
import { childPath, dirname, isWithin, resolvePath } from "../../fs/paths.ts";
import type { Task } from "../../worker/syscalls.ts";
import { fatal, unsupported } from "./failures.ts";
import { identityOf } from "./identity.ts";
import { quotePath } from "./paths.ts";
import type { Session } from "./session.ts";
import { Config, globalConfigPath } from "./store/config.ts";
import { type Commit, isId, parseCommit, subjectOf } from "./store/formats.ts";
import { encodeIndex, Index, parseIndex } from "./store/index-file.ts";
import { ObjectStore } from "./store/objects.ts";
import { HEADS, isRefName, Refs } from "./store/refs.ts";

const isGitFolder = (git: Session, path: string): boolean =>
  git.files.kindOf(`${path}/HEAD`) === "file" && git.files.kindOf(`${path}/objects`) === "directory";

export class Repository {
  readonly git: Session;
  /** The `.git` folder, and the top of the work tree if there is one. Neither path has a link in it. */
  readonly folder: string;
  readonly top: string | undefined;
  readonly config: Config;
  readonly objects: ObjectStore;
  readonly refs: Refs;
  readonly #commits = new Map<string, Commit>();
  #shallow: Set<string> | undefined;
  #index: Index | undefined;
  #indexContent: Content | undefined;

  constructor(git: Session, folder: string, top: string | undefined) {
    this.git = git;
    this.folder = git.files.realpath(folder);
    this.config = new Config(git, [globalConfigPath(git), `${this.folder}/config`]);
    this.top = top && git.files.realpath(top);
    this.objects = new ObjectStore(git, `${this.folder}/objects`);
    this.refs = new Refs(git, this.folder, () => (top ? identityOf(git, this.config, "committer", "user") : undefined));
    const extension = this.config.settings.find(([key]) => /^extensions\.|^core\.worktree$/.test(key));
    if (extension) throw unsupported(`a repository with ${extension[0]}`);
    if (this.state("objects/info/alternates")) throw unsupported("a repository with alternates");
  }

  /** The repository that is at this very path. */
  static at(git: Session, path: string): Repository | undefined {
    const dotGit = childPath(path, ".git");
    const link = /^gitdir: (.*)/.exec(git.readText(dotGit) ?? "")?.[1];
    const folder = link ? resolvePath(path, link) : dotGit;
    if (isGitFolder(git, folder)) return new Repository(git, folder, path);
    if (link) throw fatal(`not a git repository, or a linked work tree: ${folder}`);
    return isGitFolder(git, path) ? new Repository(git, path, undefined) : undefined;
  }

  static demand(git: Session): Repository {
    const repo = Repository.find(git);
    if (!repo) throw fatal("not a git repository (or any of the parent directories): .git");
    return repo;
  }

  static find(git: Session): Repository | undefined {
    const [{ cwd }, { folder, top }] = [git.files, git.place];
    if (folder && !isGitFolder(git, folder)) throw fatal(`not a git repository: '${folder}'`);
    let found = folder ? new Repository(git, folder, undefined) : undefined;
    if (found && !found.config.isOn("core.bare")) return new Repository(git, found.folder, top ?? cwd);
    for (let path = cwd; !found; path = dirname(path)) {
      found = Repository.at(git, path);
      if (path === "/") break;
    }
    return found && top ? new Repository(git, found.folder, top) : found;
  }

  get root(): string {
    if (!this.top) throw fatal("this operation must be run in a work tree");
    return this.top;
  }

  /** The current folder from the top, with a slash at its end. */
  get prefix(): string {
    const { cwd } = this.git.files;
    return this.top && this.top !== cwd && isWithin(this.top, cwd)
      ? `${cwd.slice(childPath(this.top, "").length)}/`
      : "";
  }

  get head(): string | undefined {
    return this.refs.get("HEAD");
  }

  /** Its short name. Undefined when HEAD is detached. */
  get branch(): string | undefined {
    const target = this.refs.follow("HEAD");
    return target === "HEAD" ? undefined : target.slice(HEADS.length);
  }

  /** The commits whose parents were not fetched. */
  get shallow(): ReadonlySet<string> {
    this.#shallow ??= new Set(this.state("shallow")?.split("\n").filter(isId));
    return this.#shallow;
  }

  *setShallow(ids: ReadonlySet<string>): Task<void> {
    yield* this.setState("shallow", [...ids].map((id) => `${id}\n`).join("") || undefined);
    this.#shallow = undefined;
    this.#commits.clear();
  }

  /** A file such as MERGE_HEAD. */
  state(name: string): string | undefined {
    return this.git.readText(`${this.folder}/${name}`);
  }

  *setState(name: string, text: string | undefined): Task<void> {
    if (text === undefined) this.git.remove(`${this.folder}/${name}`);
    else yield* this.git.replace(`${this.folder}/${name}`, text);
  }

  /** Forgets a merge, cherry-pick or revert that is under way. */
  *endOperation(): Task<void> {
    for (const name of ["MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "SQUASH_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD"])
      yield* this.setState(name, undefined);
  }

  *commit(id: string): Task<Commit> {
    let commit = this.#commits.get(id);
    yield* this.git.work(300);
    if (commit) return commit;
    const body = yield* this.git.scoped(this.objects.bodyOf(id, "commit"));
    this.git.tool.spend(10 * this.git.tool.claim(600 + 2 * body.length));
    commit = { ...parseCommit(id, body), ...(this.shallow.has(id) && { parents: [] }) };
    this.#commits.set(id, commit);
    return commit;
  }

  *index(): Task<Index> {
    if (this.#index) return this.#index;
    if (this.git.env.GIT_INDEX_FILE) throw unsupported("GIT_INDEX_FILE");
    const content = this.git.contentOf(`${this.folder}/index`);
    this.#indexContent = content;
    this.#index = content ? yield* parseIndex(this.git, yield* this.git.bytesOf(content)) : new Index();
    return this.#index;
  }

  /** There is no lock file for a stopped run to leave behind: the later of two writers fails. */
  *saveIndex(): Task<void> {
    const path = `${this.folder}/index`;
    yield* this.git.replace(path, yield* this.git.scoped(encodeIndex(this.git, yield* this.index())), () => {
      if (this.git.contentOf(path) !== this.#indexContent)
        throw fatal("another git process has changed the index: try again");
    });
    this.#indexContent = this.git.contentOf(path);
  }

  short(id: string): string {
    return this.objects.abbreviate(id);
  }

  /** Such as "1a2b3c4 Fix the build". */
  *oneLine(id: string): Task<string> {
    return `${this.short(id)} ${subjectOf(yield* this.commit(id))}`;
  }

  quote(path: string, quotesSpaces = false): string {
    return quotePath(path, this.config.isOn("core.quotepath", true), quotesSpaces);
  }

  hookPath(name: string): string | undefined {
    const path = resolvePath(
      this.top ?? this.folder,
      `${this.config.get("core.hooksPath") ?? `${this.folder}/hooks`}/${name}`,
    );
    return this.git.files.kindOf(path) === "file" && this.git.files.stat(path).mode & EXECUTE ? path : undefined;
  }

  /** Runs a hook if there is one, and says whether it let the command go on. */
  *hook(name: string, ...args: string[]): Task<boolean> {
    const path = this.hookPath(name);
    if (!path) return true;
    const status = yield* this.git.run(["/bin/sh", "-c", '"$0" "$@" >&2', path, ...args], this.top ?? this.folder);
    this.#index = undefined;
    return status === 0;
  }
}

export function* createRepository(git: Session, path: string, isBare: boolean, branch?: string): Task<Repository> {
  const folder = isBare ? path : childPath(path, ".git");
  const name = branch ?? new Config(git, [globalConfigPath(git)]).get("init.defaultBranch") ?? "master";
  if (!isRefName(HEADS + name)) throw fatal(`invalid initial branch name: '${name}'`);
  for (const part of ["objects/info", "objects/pack", "refs/heads", "refs/tags", "hooks", "info"])
    git.makeFolder(`${folder}/${part}`);
  const logs = isBare ? "" : "\tlogallrefupdates = true\n";
  yield* git.replace(
    `${folder}/config`,
    `[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = ${isBare}\n${logs}`,
  );
  yield* git.replace(`${folder}/HEAD`, `ref: ${HEADS}${name}\n`);
  return new Repository(git, folder, isBare ? undefined : path);
}
