import { USER_ID } from "../../../fs/inode.ts";
import { pad } from "../../kit/format-number.ts";
import { USER_NAME } from "../../kit/identity.ts";
import { Failure } from "../../kit/messages.ts";
import { spellMode, TYPE_LETTERS } from "../../kit/mode.ts";
import type { Tool } from "../../kit/tool.ts";
import { formatTime } from "../../time/format.ts";
import { zoneOf } from "../../time/zone.ts";
import { diskBytesOf } from "../files/sizes.ts";
import { timeOf } from "../files/stat.ts";
import { type Entry, folderOf, lastName, statOrNothing } from "../files/walk.ts";

/** Where find's times are not strftime's. */
const TIME_FORMATS: Readonly<Record<string, string>> = {
  "@": "%s.%N0",
  "+": "%F+%T.%N0",
  S: "%S.%N0",
  T: "%T.%N0",
  "": "%a %b %e %T.%N0 %Y",
};

function fieldOf(tool: Tool, entry: Entry, code: string): string | number {
  const { path, stat, depth } = entry;
  const { files, env } = tool.process;
  if (/^([ABCT].|[act])$/.test(code)) {
    const format = TIME_FORMATS[code.slice(1)] ?? `%${code.slice(1)}`;
    return formatTime(format, timeOf(stat, code.charAt(0).toLowerCase()), zoneOf(env.TZ));
  }
  let root = entry;
  while (root.parent) root = root.parent;
  const fields: Record<string, () => string | number> = {
    b: () => diskBytesOf(stat) / 512,
    d: () => depth,
    f: () => lastName(path),
    g: () => USER_NAME,
    G: () => USER_ID,
    h: () => folderOf(path),
    H: () => root.path,
    i: () => stat.ino,
    k: () => diskBytesOf(stat) / 1024,
    l: () => (stat.kind === "symlink" ? files.readlink(path) : ""),
    m: () => stat.mode.toString(8),
    M: () => spellMode(stat),
    n: () => stat.nlink,
    p: () => path,
    P: () => path.slice(root.path.length).replace(/^\//, ""),
    s: () => stat.size,
    u: () => USER_NAME,
    U: () => USER_ID,
    y: () => TYPE_LETTERS[stat.kind],
    Y: () => TYPE_LETTERS[statOrNothing(tool, path)?.kind as "file"] ?? "N",
    "%": () => "%",
  };
  const field = fields[code];
  if (!field) throw new Failure(`unrecognized format directive \`%${code}'`);
  return field();
}

/** The format of `-printf`, whose escapes have been read. */
export function formatEntry(tool: Tool, format: string, entry: Entry): string {
  let length = 0;
  return format.replace(
    /%([-+ #0]{0,5})(\d{0,3})(?:\.(\d{1,3}))?([ABCT].|.)/gs,
    (_, flags: string, width: string, precision: string | undefined, code: string) => {
      const field = String(fieldOf(tool, entry, code)).slice(0, precision ? Number(precision) : undefined);
      const text = code === "m" && flags.includes("#") ? `0${field}` : field;
      length += text.length + Number(width);
      tool.ensureRoom(2 * length);
      tool.process.charge(1000);
      return flags.includes("0") && "dm".includes(code)
        ? text.padStart(Number(width), "0")
        : pad({ flags, width: Number(width) }, text);
    },
  );
}
