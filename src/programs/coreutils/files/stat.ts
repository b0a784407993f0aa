import { type Stat, USER_ID } from "../../../fs/inode.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { readEscapes } from "../../kit/escapes.ts";
import { formatInteger, pad } from "../../kit/format-number.ts";
import { USER_NAME } from "../../kit/identity.ts";
import { quoteIfNeeded, quoteName } from "../../kit/messages.ts";
import { spellMode } from "../../kit/mode.ts";
import { type Tool, utility } from "../../kit/tool.ts";
import { formatTime, type Instant, nanosecondsOf } from "../../time/format.ts";
import { zoneOf } from "../../time/zone.ts";
import { BLOCK_BYTES, diskBytesOf } from "./sizes.ts";
import { tryTo } from "./walk.ts";

export const FULL_TIME = "%F %T.%N %z";

const KINDS: Readonly<Record<Stat["kind"], [name: string, bits: number]>> = {
  file: ["regular file", 0o100000],
  directory: ["directory", 0o40000],
  symlink: ["symbolic link", 0o120000],
  device: ["character special file", 0o20000],
  pipe: ["fifo", 0o10000],
};

const USUAL_FORMAT =
  "  File: %N\n  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F\nDevice: 0,%d\tInode: %-11i Links: %h\n" +
  "Access: (%04a/%10.10A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)\nAccess: %x\nModify: %y\nChange: %z\n Birth: %w\n";
const TERSE_FORMAT = "%n %s %b %f %u %g %D %i %h %t %T %X %Y %Z %W %o\n";

export const kindName = ({ kind, size }: Stat): string =>
  kind === "file" && size === 0 ? "regular empty file" : KINDS[kind][0];

/** The time of access (a), status change (c), birth (b) or else modification. */
export function timeOf(stat: Stat, letter: string): Instant {
  if (letter === "a") return { ms: stat.atimeMs, restNs: stat.atimeRestNs };
  if (letter === "c" || letter === "b") return { ms: letter === "c" ? stat.ctimeMs : stat.birthtimeMs };
  return { ms: stat.mtimeMs, restNs: stat.mtimeRestNs };
}

function formatStat(tool: Tool, format: string, path: string, stat: Stat): string {
  const { files, env } = tool.process;
  const quote = format === USUAL_FORMAT ? quoteIfNeeded : quoteName;
  const texts: Record<string, () => string> = {
    A: () => spellMode(stat),
    F: () => kindName(stat),
    G: () => USER_NAME,
    U: () => USER_NAME,
    m: () => "/",
    n: () => path,
    N: () => quote(path) + (stat.kind === "symlink" ? ` -> ${quote(files.readlink(path))}` : ""),
    "%": () => "%",
  };
  const numbers: Record<string, number> = {
    ...{ a: stat.mode, b: diskBytesOf(stat) / 512, B: 512, d: 1, D: 1, f: KINDS[stat.kind][1] | stat.mode, g: USER_ID },
    ...{ h: stat.nlink, i: stat.ino, o: BLOCK_BYTES, s: stat.size, t: 0, T: 0, u: USER_ID },
  };
  let length = 0;
  return format.replace(
    /%([-+ #0']{0,5})(\d{0,3})(?:\.(\d{0,3}))?(.)/gs,
    (_, flags: string, width: string, digits: string | undefined, letter: string) => {
      const conversion = {
        flags,
        width: Number(width),
        precision: digits ? Number(digits) : undefined,
        letter: letter === "a" ? "o" : letter === "f" ? "x" : "d",
      };
      length += conversion.width + path.length;
      tool.ensureRoom(2 * length);
      tool.process.charge(1000);
      const number = numbers[letter];
      if (number !== undefined) return formatInteger(conversion, number);
      const which = "amcb"["xyzw".indexOf(letter.toLowerCase())];
      if (!which) return pad(conversion, (texts[letter]?.() ?? "?").slice(0, conversion.precision));
      const instant = timeOf(stat, which);
      if (letter >= "a") return pad(conversion, formatTime(FULL_TIME, instant, zoneOf(env.TZ)));
      const fraction =
        digits === undefined || digits === "0" ? "" : `.${nanosecondsOf(instant).slice(0, conversion.precision)}`;
      return pad(conversion, Math.floor(instant.ms / 1000) + fraction);
    },
  );
}

export const stat = utility(function* (tool): Task<void> {
  const { files } = tool.process;
  const options = tool.options("L|dereference c|format= printf= t|terse");
  const key = options.last("c", "printf");
  const given = options.get(key ?? "") ?? "";
  const format = key
    ? key === "c"
      ? `${given}\n`
      : readEscapes(given, "format").text
    : options.has("t")
      ? TERSE_FORMAT
      : USUAL_FORMAT;
  for (const path of options.expectOperands(1, Infinity)) {
    const print = (): void =>
      tool.out.write(
        formatStat(tool, format, path, path === "-" ? files.get(0).stat() : files.stat(path, options.has("L"))),
      );
    yield* tryTo(tool, `cannot statx ${quoteName(path)}`, print);
  }
});
