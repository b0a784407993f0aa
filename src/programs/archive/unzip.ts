import { done, type Task } from "../../worker/syscalls.ts";
import { makeFolders } from "../coreutils/files/create.ts";
import { lastName, statOrNothing } from "../coreutils/files/walk.ts";
import { Failure, orFail, UsageFailure } from "../kit/messages.ts";
import { Options } from "../kit/options.ts";
import { decode } from "../kit/text.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { Input, pump, writingTo } from "./streams.ts";
import { Extraction } from "./tar-extract.ts";
import { contentOf, FileType, readZip, STORED, Status, type ZipEntry } from "./zip-format.ts";
import { firstMatch, takeList } from "./zip-words.ts";

const SPEC = "l p t o n q j d= Z 1";
const MAX_TARGET_BYTES = 4096;

function* list(tool: Tool, entries: readonly ZipEntry[], isBare: boolean): Task<void> {
  const total = entries.reduce((sum, { size }) => sum + size, 0);
  if (!isBare) yield* tool.print("  Length      Date    Time    Name\n---------  ---------- -----   ----\n");
  for (const { name, size, seconds } of entries) {
    const time = new Date(1000 * seconds).toISOString().slice(0, 16).replace("T", " ");
    yield* tool.print(`${String(size).padStart(9)}  ${time}   ${name}\n`);
  }
  const count = `${entries.length} file${entries.length === 1 ? "" : "s"}`;
  if (!isBare)
    yield* tool.print(
      `---------                     -------\n${String(total).padStart(9)}                     ${count}\n`,
    );
}

function* test(tool: Tool, entries: readonly ZipEntry[], archive: string, quietness: number): Task<void> {
  for (const entry of entries) {
    yield* pump(contentOf(tool, entry), () => done(undefined));
    if (quietness === 0) yield* tool.print(`    testing: ${entry.name.padEnd(22)}   OK\n`);
  }
  if (quietness < 2) yield* tool.print(`No errors detected in compressed data of ${archive}.\n`);
}

function* extract(tool: Tool, entries: readonly ZipEntry[], options: Options): Task<void> {
  const folder = options.get("d");
  if (folder !== undefined && !(yield* makeFolders(tool, folder))) return;
  if (folder !== undefined) orFail(`cannot enter ${folder}`, () => tool.process.files.chdir(folder));
  const extraction = new Extraction(tool, new Options());
  for (const entry of entries) {
    const isFolder = entry.name.endsWith("/");
    const isLink = (entry.mode & FileType.mask) === FileType.link;
    const name = options.has("j") ? lastName(entry.name) : entry.name.replace(/^\/+/, "");
    const isThere = statOrNothing(tool, name, false) !== undefined;
    if (isFolder ? isThere || options.has("j") : isThere && options.has("n")) continue;
    if (isThere && !options.has("o")) {
      // unzip would ask, and takes the end of its input for "no".
      tool.status = 1;
      yield* tool.warn(`${name} is there already and was not replaced: use -o, or -n to skip it quietly`);
      continue;
    }
    const body = contentOf(tool, entry);
    const target = isLink ? decode(yield* new Input(body).exactly(MAX_TARGET_BYTES)) : "";
    const { size, seconds, mode } = entry;
    yield* extraction.add(
      { name, type: isFolder ? "5" : isLink ? "2" : "0", mode, size, seconds, target, owner: "" },
      body,
    );
    const shown = (folder?.replace(/\/*$/, "/") ?? "") + name;
    const verb = isLink ? "    linking" : entry.method === STORED ? " extracting" : "  inflating";
    const line = isFolder ? `   creating: ${shown}` : `${verb}: ${shown.padEnd(22)}  ${isLink ? `-> ${target} ` : ""}`;
    if (!options.has("q")) yield* tool.print(`${line}\n`);
  }
  extraction.finish();
}

export const unzip = utility(function* (tool: Tool): Task<void> {
  const args = [...tool.args];
  const excluded = takeList(args, "-x");
  const options = tool.options(SPEC, args);
  const [given, ...wanted] = options.operands;
  if (given === undefined) throw new UsageFailure("no archive was given", 10);
  if (options.has("Z") !== options.has("1"))
    throw new Failure("of zipinfo's listings only -Z1 is supported in this sandbox", 10);
  const archive = [given, `${given}.zip`].find((path) => tool.process.files.kindOf(path) === "file");
  if (archive === undefined) throw new Failure(`cannot find or open ${given} or ${given}.zip`, Status.unreadable);
  const unmatched = new Set(wanted);
  const entries: ZipEntry[] = [];
  for (const entry of readZip(yield* tool.mustOpen(archive).allBytes(), archive)) {
    const match = yield* firstMatch(tool, wanted, entry.name);
    unmatched.delete(match ?? "");
    tool.claim(300);
    if ((wanted.length === 0 || match !== undefined) && (yield* firstMatch(tool, excluded, entry.name)) === undefined)
      entries.push(entry);
  }
  const quietness = options.all("q").length;
  if (quietness === 0 && !options.has("p", "Z")) yield* tool.print(`Archive:  ${archive}\n`);
  if (options.has("Z")) for (const { name } of entries) yield* tool.print(`${name}\n`);
  else if (options.has("p")) for (const entry of entries) yield* pump(contentOf(tool, entry), writingTo(tool.out));
  else if (options.has("l")) yield* list(tool, entries, quietness > 1);
  else if (options.has("t")) yield* test(tool, entries, archive, quietness);
  else yield* extract(tool, entries, options);
  if (unmatched.size > 0)
    throw new Failure(`caution: filename not matched:  ${[...unmatched].join(" ")}`, Status.noMatch);
}, Status.damaged);
