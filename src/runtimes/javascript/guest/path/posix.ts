import { resolvePath, segmentsOf } from "../../../../fs/paths.ts";
import { validateObject, validateString } from "../core/validate.ts";

interface ParsedPath {
  root: string;
  dir: string;
  base: string;
  ext: string;
  name: string;
}

/** Where the last name starts and ends, trailing slashes left out. */
function lastName(path: string): [start: number, end: number] {
  let end = path.length;
  while (end > 0 && path[end - 1] === "/") end--;
  return [end && path.lastIndexOf("/", end - 1) + 1, end];
}

export function isAbsolute(path: unknown): boolean {
  validateString(path, "path");
  return path.startsWith("/");
}

export function normalize(path: unknown): string {
  validateString(path, "path");
  const root = path.startsWith("/") ? "/" : "";
  const names: string[] = [];
  for (const name of segmentsOf(path)) {
    if (name === ".." && names.length > 0 && names.at(-1) !== "..") names.pop();
    else if (name !== "." && !(name === ".." && root)) names.push(name);
  }
  if (root && names.length === 0) return root;
  return root + (names.join("/") || ".") + (path.endsWith("/") ? "/" : "");
}

export function join(...paths: unknown[]): string {
  for (const path of paths) validateString(path, "path");
  return normalize(paths.filter(Boolean).join("/"));
}

export function resolve(...paths: unknown[]): string {
  let joined = "";
  for (let index = paths.length - 1; index >= 0 && !joined.startsWith("/"); index--) {
    const path = paths[index];
    validateString(path, `paths[${index}]`);
    if (path) joined = `${path}/${joined}`;
  }
  return resolvePath(joined.startsWith("/") ? "/" : process.cwd(), joined);
}

export function relative(from: unknown, to: unknown): string {
  validateString(from, "from");
  validateString(to, "to");
  const [start, end] = [segmentsOf(resolve(from)), segmentsOf(resolve(to))];
  let shared = 0;
  while (shared < start.length && start[shared] === end[shared]) shared++;
  return [...start.slice(shared).fill(".."), ...end.slice(shared)].join("/");
}

export function dirname(path: unknown): string {
  validateString(path, "path");
  const [start] = lastName(path);
  if (start <= 1) return path.startsWith("/") ? "/" : ".";
  return start === 2 && path.startsWith("/") ? "//" : path.slice(0, start - 1);
}

export function basename(path: unknown, suffix?: unknown): string {
  if (suffix !== undefined) validateString(suffix, "suffix");
  validateString(path, "path");
  const name = path.slice(...lastName(path));
  if (suffix === path) return "";
  return suffix && name !== suffix && name.endsWith(suffix) ? name.slice(0, -suffix.length) : name;
}

export function extname(path: unknown): string {
  const name = basename(path);
  const dot = name.lastIndexOf(".");
  return dot <= 0 || name === ".." ? "" : name.slice(dot);
}

export function parse(path: unknown): ParsedPath {
  validateString(path, "path");
  const [start, end] = lastName(path);
  const root = path.startsWith("/") ? "/" : "";
  const [base, ext] = [path.slice(start, end), extname(path)];
  return {
    root,
    dir: start > 1 ? path.slice(0, start - 1) : root,
    base,
    ext,
    name: base.slice(0, base.length - ext.length),
  };
}

export function format(parts: unknown): string {
  validateObject(parts, "pathObject");
  const { root, dir, base, name, ext } = parts as Partial<ParsedPath>;
  const folder = dir || root;
  const file = base || `${name || ""}${ext && !ext.startsWith(".") ? "." : ""}${ext || ""}`;
  return folder ? `${folder}${folder === root ? "" : "/"}${file}` : file;
}

export function toNamespacedPath(path: unknown): unknown {
  return path;
}
