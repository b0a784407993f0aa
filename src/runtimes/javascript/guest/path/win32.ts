import { validateObject, validateString } from "../core/validate.ts";
import * as posix from "./posix.ts";

/** A drive or a server's share, and then the separator that makes the path absolute. */
const ROOT = /^(?:[\\/]{2}([^\\/]+)[\\/]+([^\\/]+)|([a-z]:))?([\\/])?/i;

interface Split {
  /** "C:", "\\server\share" or nothing. */
  readonly device: string;
  /** As it was written. */
  readonly root: string;
  readonly isRooted: boolean;
  readonly rest: string;
}

function split(path: unknown, name = "path"): Split {
  validateString(path, name);
  const [root, server, share, drive = "", separator] = ROOT.exec(path) as RegExpExecArray;
  const device = server ? `\\\\${server}\\${share}` : drive;
  return { device, root, isRooted: Boolean(server ?? separator), rest: path.slice(root.length) };
}

// Past the root, the rules are those of POSIX with another separator.
const forward = (path: string): string => path.replaceAll("\\", "/");
const backward = (path: string): string => path.replaceAll("/", "\\");

export const isAbsolute = (path: unknown): boolean => split(path).isRooted;

export function normalize(path: unknown): string {
  const { device, isRooted, rest } = split(path);
  const tail = backward(posix.normalize((isRooted ? "/" : "") + forward(rest)));
  // A relative path must not turn into one with a drive.
  const looksAbsolute = !device && !isRooted && (/^[a-z]:/i.test(tail) || /:([\\/]|$)/.test(rest));
  return looksAbsolute ? `.\\${tail}` : device + tail;
}

export function join(...paths: unknown[]): string {
  for (const path of paths) validateString(path, "path");
  const parts = paths.filter(Boolean) as string[];
  const joined = parts.join("\\");
  // Only a first part that names a server makes a share.
  return normalize(/^[\\/]{2}[^\\/]/.test(parts[0] ?? "") ? joined : joined.replace(/^[\\/]{2,}/, "\\"));
}

export function resolve(...paths: unknown[]): string {
  let device = "";
  let tail = "";
  let isRooted = false;
  for (let index = paths.length - 1; index >= -1 && !(isRooted && device); index--) {
    const path = index >= 0 ? paths[index] : (device && process.env[`=${device}`]) || process.cwd();
    const part = split(path, `paths[${index}]`);
    if (part.device && device && part.device.toLowerCase() !== device.toLowerCase()) continue;
    device ||= part.device;
    if (isRooted) continue;
    if (part.rest) tail = `${forward(part.rest)}/${tail}`;
    isRooted = part.isRooted;
  }
  return device + backward(isRooted ? posix.resolve("/", tail) : posix.normalize(tail.slice(0, -1)));
}

export function relative(from: unknown, to: unknown): string {
  validateString(from, "from");
  validateString(to, "to");
  const target = resolve(to);
  const [start, end] = [resolve(from), target].map((path) => path.split("\\").filter(Boolean)) as [string[], string[]];
  let shared = 0;
  while (shared < start.length && start[shared]?.toLowerCase() === end[shared]?.toLowerCase()) shared++;
  if (shared === 0 && (split(target).device || split(from).device)) return target;
  return [...start.slice(shared).fill(".."), ...end.slice(shared)].join("\\");
}

export function toNamespacedPath(path: unknown): unknown {
  if (typeof path !== "string" || path === "") return path;
  const full = resolve(path);
  if (/^\\\\[^?.]/.test(full)) return `\\\\?\\UNC\\${full.slice(2)}`;
  return /^[a-z]:\\/i.test(full) ? `\\\\?\\${full}` : path;
}

export function parse(path: unknown): ReturnType<typeof posix.parse> {
  const { root, rest } = split(path);
  const { base, ext, name } = posix.parse(forward(rest));
  const start = base ? rest.lastIndexOf(base) : 0;
  return { root, dir: root + rest.slice(0, Math.max(0, start - 1)), base, ext, name };
}

export const dirname = (path: unknown): string => parse(path).dir || ".";

export function basename(path: unknown, suffix?: unknown): string {
  if (suffix !== undefined) validateString(suffix, "suffix");
  validateString(path, "path");
  return posix.basename(forward(path.replace(/^[a-z]:/i, "")), suffix);
}

export const extname = (path: unknown): string => posix.extname(basename(path));

export function format(parts: unknown): string {
  validateObject(parts, "pathObject");
  const { root, dir } = parts as { root?: string; dir?: string };
  const folder = dir || root;
  const file = posix.format({ ...parts, root: "", dir: "" });
  return folder ? `${folder}${folder === root ? "" : "\\"}${file}` : file;
}
