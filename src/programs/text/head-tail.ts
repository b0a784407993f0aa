import { InodeFile, type Task } from "../../worker/syscalls.ts";
import { quoteName } from "../kit/messages.ts";
import { type Options, parseCount, parseSize } from "../kit/options.ts";
import type { Reader } from "../kit/reader.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { copyRest } from "./cat.ts";

const SHARED_OPTIONS = "c|bytes= n|lines= q|quiet|silent v|verbose z|zero-terminated";
const FOLLOW_MS = 50;
const CHUNK_OVERHEAD_BYTES = 200;

/** A number of bytes, or of lines if there is a delimiter. */
interface Amount {
  readonly sign: string;
  readonly count: number;
  readonly delimiter: number | undefined;
}

function amountOf(options: Options): Amount {
  const key = options.last("c", "n") ?? "n";
  const [, sign = "", digits = ""] = /^([+-]?)(.*)$/s.exec(options.get(key) ?? "10") ?? [];
  const count = parseSize(digits, `invalid number of ${key === "c" ? "bytes" : "lines"}`);
  return { sign, count, delimiter: key === "c" ? undefined : options.has("z") ? 0 : 10 };
}

/** Where the first `most` units end, and how many there are up to there. */
export function measure(bytes: Uint8Array, most: number, delimiter: number | undefined): [end: number, count: number] {
  if (delimiter === undefined) return [Math.min(most, bytes.length), Math.min(most, bytes.length)];
  let [end, count] = [0, 0];
  for (; end < bytes.length && count < most; end++) if (bytes[end] === delimiter) count++;
  return [end, count];
}

/** Reads the first units, and prints them or not. Returns what was read beyond them. */
function* readFirst(
  tool: Tool,
  reader: Reader,
  { count, delimiter }: Amount,
  prints: boolean,
): Task<Uint8Array | undefined> {
  for (let left = count; left > 0; ) {
    const bytes = yield* reader.bytes(delimiter === undefined ? left : undefined);
    if (!bytes) break;
    const [end, found] = measure(bytes, left, delimiter);
    if (prints) yield* tool.out.writeBytes(bytes.subarray(0, end));
    left -= found;
    if (left === 0) return bytes.subarray(end);
  }
  return undefined;
}

/** Prints either the last units or all that comes before them, holding no more than it must. */
function* splitAtEnd(tool: Tool, reader: Reader, { count, delimiter }: Amount, part: "before" | "last"): Task<void> {
  const held = new Set<{ bytes: Uint8Array; units: number }>();
  let [total, lastByte] = [0, delimiter];
  for (let bytes = yield* reader.bytes(); bytes; bytes = yield* reader.bytes()) {
    const [, units] = measure(bytes, Infinity, delimiter);
    tool.claim(CHUNK_OVERHEAD_BYTES + bytes.length);
    held.add({ bytes: bytes.slice(), units });
    total += units;
    lastByte = bytes.at(-1);
    for (const oldest of held) {
      if (total - oldest.units <= count) break;
      if (part === "before") yield* tool.out.writeBytes(oldest.bytes);
      held.delete(oldest);
      total -= oldest.units;
      tool.release(CHUNK_OVERHEAD_BYTES + oldest.bytes.length);
    }
  }
  let left = total + Number(delimiter !== undefined && lastByte !== delimiter) - count;
  for (const { bytes } of held) {
    const [end, found] = measure(bytes, Math.max(left, 0), delimiter);
    left -= found;
    yield* tool.out.writeBytes(part === "before" ? bytes.subarray(0, end) : bytes.subarray(end));
    tool.release(CHUNK_OVERHEAD_BYTES + bytes.length);
    if (tool.spend(bytes.length)) yield* tool.pause();
  }
}

/** Returns what writes a file's title, if titles are wanted and it is not the current file. */
function titles(tool: Tool, options: Options): (name: string) => void {
  const isWanted = options.last("q", "v") === "v" || (options.operands.length > 1 && !options.has("q"));
  let isFirst = true;
  return (name: string): void => {
    if (isWanted) tool.out.write(`${isFirst ? "" : "\n"}==> ${name === "-" ? "standard input" : name} <==\n`);
    isFirst = false;
  };
}

const cannotOpen = (name: string): string => `cannot open ${quoteName(name)} for reading`;

/** Rewrites the old forms of a first argument, such as -5, +5, -5c and -5f. */
function modernize([first = "", ...rest]: readonly string[], pattern: RegExp): string[] | undefined {
  const [, plus = "", digits, unit, flags] = pattern.exec(first) ?? [];
  return digits ? [unit === "c" ? "-c" : "-n", plus + digits, ...(flags ? [`-${flags}`] : []), ...rest] : undefined;
}

export const head = utility(function* (tool: Tool): Task<void> {
  const options = tool.options(SHARED_OPTIONS, modernize(tool.args, /^-()(\d+)([cl]?)([qvz]*)$/));
  const amount = amountOf(options);
  const announce = titles(tool, options);
  const visit = function* (reader: Reader): Task<void> {
    announce(reader.name);
    if (amount.sign === "-") yield* splitAtEnd(tool, reader, amount, "before");
    else reader.unread((yield* readFirst(tool, reader, amount, true))?.length);
  };
  yield* tool.eachInput(options.operands, visit, cannotOpen);
});

/** Prints what is added to the files, whose sizes so far are given. */
function* follow(
  tool: Tool,
  options: Options,
  sizes: Map<string, number>,
  announce: (name: string) => void,
): Task<void> {
  const { process } = tool;
  const pid = options.has("pid") ? parseCount(options.get("pid") ?? "", "invalid PID") : undefined;
  const interval = 1000 * Number(options.get("s")) || FOLLOW_MS;
  let current = options.operands.at(-1);
  for (let isLast = false; !isLast; ) {
    isLast = pid !== undefined && !process.processes.some((other) => other.pid === pid);
    yield* tool.flush();
    if (!isLast) yield* process.sleep(interval);
    for (const [name, seen] of sizes) {
      if (process.files.kindOf(name) !== "file" || process.files.stat(name).size === seen) continue;
      const reader = tool.mustOpen(name);
      const file = reader.file as InodeFile;
      if (file.stat().size < seen) yield* tool.warn(`${name}: file truncated`);
      else file.offset = seen;
      if (name !== current) announce(name);
      current = name;
      yield* copyRest(tool, reader);
      sizes.set(name, file.offset);
      reader.close();
    }
  }
}

export const tail = utility(function* (tool: Tool): Task<void> {
  const spec = `${SHARED_OPTIONS} f F follow=? retry pid= s|sleep-interval=`;
  const options = tool.options(spec, modernize(tool.args, /^(?:-|(\+))(\d+)([cl]?)(f?)$/));
  const amount = amountOf(options);
  const announce = titles(tool, options);
  const sizes = new Map(options.has("F", "retry") ? options.operands.map((name) => [name, 0]) : []);
  const visit = function* (reader: Reader): Task<void> {
    announce(reader.name);
    if (amount.sign === "+") {
      const rest = yield* readFirst(tool, reader, { ...amount, count: amount.count - 1 }, false);
      if (rest) yield* tool.out.writeBytes(rest);
      yield* copyRest(tool, reader);
    } else yield* splitAtEnd(tool, reader, amount, "last");
    if (reader.file instanceof InodeFile && reader.name !== "-") sizes.set(reader.name, reader.file.offset);
  };
  yield* tool.eachInput(options.operands, visit, cannotOpen);
  if (options.has("f", "F", "follow") && sizes.size > 0) yield* follow(tool, options, sizes, announce);
});
