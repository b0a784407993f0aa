import type { Stat } from "../../fs/inode.ts";
import { resolvePath } from "../../fs/paths.ts";
import { done, type Task } from "../../worker/syscalls.ts";
import { orComplain } from "../coreutils/files/copy.ts";
import { type Entry, tryTo, walk, withoutSlashes } from "../coreutils/files/walk.ts";
import { USER_NAME } from "../kit/identity.ts";
import { Failure, orFail, UsageFailure } from "../kit/messages.ts";
import { spellPermissions } from "../kit/mode.ts";
import type { Options } from "../kit/options.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { escapePattern } from "../pattern/parse.ts";
import { Pattern } from "../pattern/pattern.ts";
import { formatTime } from "../time/format.ts";
import { zoneOf } from "../time/zone.ts";
import { deflating, Input, inflating, pump, type Sink, writingTo } from "./streams.ts";
import { Extraction } from "./tar-extract.ts";
import { BLOCK, encodeHeader, type Member, paddingOf, readHeader } from "./tar-format.ts";

const SPEC = `c|create x|extract|get t|list f|file= z|gzip|gunzip a|auto-compress v|verbose C|directory= exclude=
  X|exclude-from= T|files-from= null strip-components= O|to-stdout p|preserve-permissions|same-permissions
  h|dereference k|keep-old-files skip-old-files overwrite m|touch wildcards no-recursion no-same-owner|o
  no-same-permissions remove-files sort=`;
const RECORD_BYTES = 20 * BLOCK;

/** A first word without a dash is a group of options, whose values follow it in order. */
function withDashes([first = "", ...rest]: readonly string[]): string[] {
  if (!/^[A-Za-z]+$/.test(first)) return first === "" ? rest : [first, ...rest];
  return [
    ...[...first].flatMap((letter) => [`-${letter}`, ...("fCXT".includes(letter) ? rest.splice(0, 1) : [])]),
    ...rest,
  ];
}

function describe(tool: Tool, { name, type, mode, size, seconds, target, owner }: Member): string {
  const time = formatTime("%F %R", { ms: Math.min(1000 * seconds, 8e15) }, zoneOf(tool.process.env.TZ));
  const link = type === "2" ? ` -> ${target}` : type === "1" ? ` link to ${target}` : "";
  return `${"-hlcbdp"[Number(type)] ?? "?"}${spellPermissions(mode)} ${owner} ${`${size}`.padStart(18 - owner.length)} ${time} ${name}${link}`;
}

class Tar {
  readonly #tool: Tool;
  readonly #options: Options;
  readonly #excluded: Pattern[];
  readonly #archive: string;

  constructor(tool: Tool, options: Options, excluded: readonly string[]) {
    this.#tool = tool;
    this.#options = options;
    this.#excluded = excluded.map((source) => new Pattern(source));
    this.#archive = options.get("f") ?? "-";
  }

  /** A pattern may match any run of whole names in the path. */
  *#isExcluded(path: string, isWhole: boolean): Task<boolean> {
    const names = withoutSlashes(path).split("/");
    for (const pattern of this.#excluded) {
      for (let end = isWhole ? names.length : 1; end <= names.length; end++) {
        for (let start = 0; start < end; start++)
          if (yield* pattern.matches(names.slice(start, end).join("/"), this.#tool.process)) return true;
      }
    }
    return false;
  }

  *#announce(member: Member): Task<void> {
    const level = this.#options.all("v").length + +this.#options.has("t");
    if (level === 0) return;
    const line = `${level > 1 ? describe(this.#tool, member) : member.name}\n`;
    const isOutputTaken = this.#options.has("O") || (this.#options.has("c") && this.#archive === "-");
    yield* isOutputTaken ? this.#tool.printError(line) : this.#tool.print(line);
  }

  /** Each name comes with the folder that it is in. */
  *create(names: readonly (readonly [folder: string, name: string])[]): Task<void> {
    const [tool, options, archive] = [this.#tool, this.#options, this.#archive];
    const { files } = tool.process;
    if (names.length === 0 && !options.has("T")) throw new UsageFailure("Cowardly refusing to create an empty archive");
    const writer = archive === "-" ? tool.out : orFail(`${archive}: Cannot open`, () => tool.create(archive));
    const own = files.get(writer.fd).stat();
    const isPacked = options.has("z") || (options.has("a") && /\.t?gz$/.test(archive));
    const output = isPacked ? deflating(tool, writingTo(writer), 6) : writingTo(writer);
    let [length, hasWarned] = [0, false];
    const sink: Sink = (bytes) => {
      length += bytes?.length ?? 0;
      return bytes ? output(bytes) : done(undefined);
    };
    const firstNames = new Map<number, string>();
    const add = function* (this: Tar, { path, stat }: Entry): Task<boolean> {
      if (yield* this.#isExcluded(path, true)) return false;
      if (stat.ino === own.ino) return yield* orComplain(tool, tool.warn(`${path}: file is the archive; not dumped`));
      const removed = /^(?:.*\/)?\.\.(?:\/+|$)|^\/+/.exec(path)?.[0] ?? "";
      if (removed && !hasWarned) yield* tool.warn(`Removing leading \`${removed}' from member names`);
      hasWarned ||= removed !== "";
      const member = memberOf(tool, path, withoutSlashes(path.slice(removed.length)) || ".", stat, firstNames);
      const reader =
        member.type === "0"
          ? orFail(`${path}: Cannot open`, () => tool.open(`${path.startsWith("/") ? "" : "./"}${path}`))
          : undefined;
      yield* this.#announce(member);
      yield* sink(encodeHeader(member));
      for (let left = member.size; reader && left > 0; ) {
        const bytes = (yield* reader.bytes(left)) ?? new Uint8Array(Math.min(left, RECORD_BYTES));
        left -= bytes.length;
        yield* sink(bytes);
      }
      reader?.close();
      yield* sink(new Uint8Array(paddingOf(member.size)));
      stored.push([resolvePath(files.cwd, path), stat.kind === "directory"]);
      return !options.has("no-recursion");
    }.bind(this);
    const stored: [path: string, isFolder: boolean][] = [];
    for (const [folder, name] of names) {
      orFail(`${folder}: Cannot open`, () => files.chdir(folder));
      yield* walk(tool, name, {
        follows: options.has("h") ? "all" : undefined,
        describe: (path) => `${path}: Cannot stat`,
        enter: (entry) => orComplain(tool, add(entry)),
      });
    }
    yield* output(new Uint8Array(Math.ceil((length + 2 * BLOCK) / RECORD_BYTES) * RECORD_BYTES - length));
    yield* output(undefined);
    if (!options.has("remove-files") || tool.status !== 0) return;
    for (const [path, isFolder] of stored.reverse())
      yield* tryTo(tool, `${path}: Cannot remove`, () => (isFolder ? files.rmdir(path) : files.unlink(path)));
  }

  *read(folder: string, names: readonly string[]): Task<void> {
    const [tool, options, archive] = [this.#tool, this.#options, this.#archive];
    const reader = orFail(`${archive}: Cannot open`, () => tool.open(archive));
    const raw = new Input(() => reader.bytes());
    const isGzip = yield* raw.isGzip();
    if (options.has("z") && !isGzip) throw new Failure(`${archive}: not in gzip format`);
    const input = isGzip ? new Input(inflating(tool, raw, archive)) : raw;
    orFail(`${folder}: Cannot open`, () => tool.process.files.chdir(folder));
    const extraction = new Extraction(tool, options);
    const wanted = names.map((name) => {
      const source = (options.has("wildcards") ? String : escapePattern)(withoutSlashes(name));
      return { name, patterns: [new Pattern(source), new Pattern(`${source}/*`)], isFound: false };
    });
    for (let member = yield* readHeader(input); member; member = yield* readHeader(input)) {
      let left = member.size;
      function* body(): Task<Uint8Array | undefined> {
        const bytes = left > 0 ? yield* input.some(left) : undefined;
        if (left > 0 && !bytes) throw new Failure("Unexpected EOF in archive");
        left -= bytes?.length ?? 0;
        return bytes;
      }
      let isWanted = wanted.length === 0;
      for (const each of wanted)
        for (const pattern of each.patterns)
          if (yield* pattern.matches(member.name, tool.process)) isWanted = each.isFound = true;
      if (isWanted && !(yield* this.#isExcluded(member.name, false))) {
        yield* this.#announce(member);
        if (options.has("x"))
          yield* options.has("O") ? pump(body, writingTo(tool.out)) : orComplain(tool, extraction.add(member, body));
      }
      while (yield* body());
      yield* input.exactly(paddingOf(member.size));
      if (tool.spend(20_000)) yield* tool.pause();
    }
    while (yield* input.some());
    extraction.finish();
    for (const { name, isFound } of wanted) if (!isFound) yield* tool.complain(`${name}: Not found in archive`);
  }
}

function memberOf(tool: Tool, path: string, name: string, stat: Stat, firstNames: Map<number, string>): Member {
  const member = {
    name,
    type: "0",
    mode: stat.mode,
    size: 0,
    seconds: Math.floor(stat.mtimeMs / 1000),
    target: "",
    owner: `${USER_NAME}/${USER_NAME}`,
  };
  const first = firstNames.get(stat.ino);
  if (stat.kind === "directory") return { ...member, name: `${name}/`, type: "5" };
  if (first !== undefined) return { ...member, type: "1", target: first };
  if (stat.nlink > 1) firstNames.set(stat.ino, name);
  if (stat.kind === "symlink") return { ...member, type: "2", target: tool.process.files.readlink(path) };
  if (stat.kind !== "file") throw new Failure(`${path}: Cannot store a device or pipe`);
  return { ...member, size: stat.size };
}

export const tar = utility(function* (tool): Task<void> {
  const args = withDashes(tool.args);
  const options = tool.options(SPEC, args);
  const modes = ["c", "x", "t"].filter((key) => options.has(key));
  if (modes.length !== 1)
    throw new UsageFailure(`You must specify ${modes.length > 1 ? "only " : ""}one of the '-c', '-x' or '-t' options`);
  if (!/^(name|none)$/.test(options.get("sort") ?? "name"))
    throw new UsageFailure("members can be sorted only by name");
  function* linesOf(key: string): Task<string[]> {
    const lines: string[] = [];
    for (const path of options.all(key))
      yield* Object.assign(tool.mustOpen(path), { delimiter: options.has("null") ? "\0" : "\n" }).allLines(lines);
    return lines.filter(Boolean);
  }
  const program = new Tar(tool, options, [...options.all("exclude"), ...(yield* linesOf("X"))]);
  // A -C applies to the names that follow it.
  const names: [folder: string, name: string][] = [];
  const [changes, operands] = [options.all("C"), [...options.operands]];
  let folder = tool.process.files.cwd;
  for (const [index, word] of args.entries()) {
    const isValue = /^(-[a-zA-Z]*C|--dir[a-z]*)$/.test(args[index - 1] ?? "");
    if (
      changes.length > 0 &&
      (isValue || /^(-[a-zA-Z]*?C|--dir[a-z]*=)./.test(word)) &&
      word.endsWith(changes[0] as string)
    )
      folder = resolvePath(folder, changes.shift() as string);
    else if (word === operands[0]) names.push([folder, operands.shift() as string]);
  }
  for (const name of yield* linesOf("T")) names.push([folder, name]);
  yield* options.has("c")
    ? program.create(names)
    : program.read(
        folder,
        names.map(([, name]) => name),
      );
  if (tool.status !== 0) yield* tool.warn("Exiting with failure status due to previous errors");
}, 2);
