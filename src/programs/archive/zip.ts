import { crc32 } from "../../fs/archive/crc32.ts";
import { joinBytes } from "../../fs/content.ts";
import { attempt } from "../../fs/errno.ts";
import { done, type Task } from "../../worker/syscalls.ts";
import { type Entry, lastName, statOrNothing, walk } from "../coreutils/files/walk.ts";
import { Failure, orFail, UsageFailure } from "../kit/messages.ts";
import type { Options } from "../kit/options.ts";
import { encode } from "../kit/text.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { CHUNK_BYTES } from "../kit/writer.ts";
import { deflating, RAW_WINDOW, type Sink } from "./streams.ts";
import { DEFLATED, FileType, packZip, readZip, STORED, type ZipEntry } from "./zip-format.ts";
import { firstMatch, takeList } from "./zip-words.ts";

const SPEC = "r|recurse-paths q|quiet j|junk-paths y|symlinks D|no-dir-entries d|delete X|no-extra @ #";
const NOTHING_TO_DO = 12;
const BAD_ARGUMENTS = 16;
const USUAL_LEVEL = 6;

function* entryOf(tool: Tool, { path, stat }: Entry, name: string, level: number): Task<ZipEntry> {
  const type = stat.kind === "directory" ? FileType.folder : stat.kind === "symlink" ? FileType.link : FileType.file;
  const about = { name, mode: type | stat.mode, seconds: stat.mtimeMs / 1000 };
  let bytes = encode(type === FileType.link ? tool.process.files.readlink(path) : "");
  if (type === FileType.file) {
    const reader = tool.mustOpen(path);
    bytes = yield* reader.allBytes();
    reader.close();
  }
  let crc = 0;
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
    crc = crc32(bytes.subarray(at, at + CHUNK_BYTES), crc);
    if (tool.spend(2 * CHUNK_BYTES)) yield* tool.pause();
  }
  const stored = { ...about, crc, size: bytes.length, method: STORED, packed: bytes };
  if (level === 0 || type !== FileType.file) return stored;
  const pieces: Uint8Array[] = [];
  const keep: Sink = (piece) => {
    tool.claim(piece?.length ?? 0);
    if (piece) pieces.push(piece.slice());
    return done(undefined);
  };
  const sink = deflating(tool, keep, level, {}, RAW_WINDOW);
  yield* sink(bytes);
  yield* sink(undefined);
  const packed = joinBytes(pieces);
  tool.release(Math.max(packed.length, bytes.length));
  return packed.length < bytes.length ? { ...stored, method: DEFLATED, packed } : stored;
}

/** A stopped run must not leave half an archive in place of a whole one. */
function* save(tool: Tool, archive: string, entries: readonly ZipEntry[]): Task<void> {
  const { files, pid } = tool.process;
  const old = archive === "-" ? undefined : statOrNothing(tool, archive);
  const target = old ? files.realpath(archive) : archive;
  const draft = `${target}.${pid}.tmp`;
  const writer = archive === "-" ? tool.out : orFail(`cannot write ${archive}`, () => tool.create(draft));
  try {
    for (const piece of packZip(entries)) yield* writer.writeBytes(piece);
    if (archive === "-") return;
    yield* tool.close(writer);
    if (old) files.setAttributes(draft, { mode: old.mode });
    orFail(`cannot write ${archive}`, () => files.rename(draft, target));
  } finally {
    attempt(() => files.unlink(draft));
  }
}

class Archive {
  readonly entries = new Map<string, ZipEntry>();
  changes = 0;
  readonly #tool: Tool;
  readonly #options: Options;
  readonly #path: string;
  /** The file that each name has been given to by this command. */
  readonly #sources = new Map<string, Entry>();

  constructor(tool: Tool, options: Options, path: string) {
    this.#tool = tool;
    this.#options = options;
    this.#path = path;
  }

  *remove(patterns: readonly string[]): Task<void> {
    for (const name of this.entries.keys()) {
      if ((yield* firstMatch(this.#tool, patterns, name)) === undefined) continue;
      this.entries.delete(name);
      yield* this.#report(`deleting: ${name}`);
    }
  }

  *add(root: string, isWanted: (name: string) => Task<boolean>): Task<void> {
    const tool = this.#tool;
    const options = this.#options;
    const own = statOrNothing(tool, this.#path)?.ino;
    const level = Math.min(9, Number(options.get("#") ?? USUAL_LEVEL));
    const put = this.#put.bind(this);
    const sources = this.#sources;
    const warnOfMissing = (path: string): Task<void> => tool.warn(`warning: name not matched: ${path}`);
    function* enter(entry: Entry): Task<boolean> {
      const { kind, ino } = entry.stat;
      // Without -y links are followed, so one that is still a link leads nowhere.
      if (kind === "symlink" && !options.has("y")) {
        yield* warnOfMissing(entry.path);
        return false;
      }
      const path = options.has("j") ? lastName(entry.path) : entry.path.replace(/^(\.{0,2}\/)+|^\.{1,2}$|\/+$/g, "");
      const name = kind === "directory" ? `${path}/` : path;
      const isKept =
        kind === "directory" ? path !== "" && !options.has("j", "D") : kind === "file" || kind === "symlink";
      if (isKept && ino !== own && (yield* isWanted(name))) {
        const first = sources.get(name) ?? entry;
        if (first.stat.ino !== ino)
          throw new Failure(`cannot repeat names in zip file: ${first.path} and ${entry.path}`, BAD_ARGUMENTS);
        sources.set(name, first);
        yield* put(yield* entryOf(tool, entry, name, level));
      }
      return options.has("r");
    }
    if (statOrNothing(tool, root, false))
      yield* walk(tool, root, { follows: options.has("y") ? undefined : "all", enter });
    else yield* warnOfMissing(root);
  }

  #put(entry: ZipEntry): Task<void> {
    const { name, size, packed, method } = entry;
    const verb = this.entries.has(name) ? "updating" : "  adding";
    const saved = size === 0 ? 0 : Math.round((100 * (size - packed.length)) / size);
    this.entries.set(name, entry);
    this.#tool.claim(300 + 2 * name.length);
    return this.#report(`${verb}: ${name} (${method === STORED ? "stored" : "deflated"} ${saved}%)`);
  }

  *#report(line: string): Task<void> {
    this.changes++;
    if (!this.#options.has("q"))
      yield* this.#path === "-" ? this.#tool.printError(`${line}\n`) : this.#tool.print(`${line}\n`);
  }
}

export const zip = utility(function* (tool: Tool): Task<void> {
  const args = [...tool.args];
  const excluded = takeList(args, "-x", "--exclude");
  const included = takeList(args, "-i", "--include");
  const options = tool.options(SPEC, args);
  const [given, ...paths] = options.operands;
  if (given === undefined) throw new UsageFailure("no archive was given", BAD_ARGUMENTS);
  if (options.has("@")) yield* tool.open("-").allLines(paths);
  const path = given === "-" || lastName(given).includes(".") ? given : `${given}.zip`;
  const archive = new Archive(tool, options, path);
  if (path !== "-" && statOrNothing(tool, path)?.size)
    for (const entry of readZip(yield* tool.mustOpen(path).allBytes(), path)) archive.entries.set(entry.name, entry);
  function* isWanted(name: string): Task<boolean> {
    const isIncluded = included.length === 0 || (yield* firstMatch(tool, included, name)) !== undefined;
    return isIncluded && (yield* firstMatch(tool, excluded, name)) === undefined;
  }
  if (options.has("d")) yield* archive.remove(paths);
  else for (const root of paths) yield* archive.add(root, isWanted);
  if (archive.changes === 0) throw new Failure(`Nothing to do! (${path})`, NOTHING_TO_DO);
  yield* save(tool, path, [...archive.entries.values()]);
});
