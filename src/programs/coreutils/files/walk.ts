import { attempt } from "../../../fs/errno.ts";
import type { Stat } from "../../../fs/inode.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { quoteName, strerror } from "../../kit/messages.ts";
import { compareText } from "../../kit/text.ts";
import type { Tool } from "../../kit/tool.ts";

export interface Entry {
  readonly path: string;
  readonly stat: Stat;
  readonly parent: Entry | undefined;
  readonly depth: number;
}

export interface Visitor {
  /** Which symbolic links are followed: those that were named, or all. */
  readonly follows?: "named" | "all" | undefined;
  /** False leaves a folder's contents out. */
  enter?(entry: Entry): Task<boolean>;
  /** Called after a folder's contents, and for every other entry too. */
  leave?(entry: Entry): Task<void>;
  /** The start of the message for a path that cannot be reached or listed. */
  describe?(path: string, isListing: boolean): string;
}

export const CALL_UNITS = 3000;

export const joinPath = (folder: string, name: string): string =>
  folder.endsWith("/") ? folder + name : `${folder}/${name}`;

export function withoutSlashes(path: string): string {
  let end = path.length;
  while (end > 1 && path[end - 1] === "/") end--;
  return path.slice(0, end);
}

/** As basename(1) has it. */
export function lastName(path: string): string {
  const bare = withoutSlashes(path);
  return bare.slice(bare.lastIndexOf("/") + 1) || bare;
}

/** As dirname(1) has it. */
export function folderOf(path: string): string {
  const bare = withoutSlashes(path);
  return withoutSlashes(bare.slice(0, bare.lastIndexOf("/") + 1)) || ".";
}

export const statOrNothing = ({ process }: Tool, path: string, follows = true): Stat | undefined =>
  attempt(() => process.files.stat(path, follows));

/** In order. Failures are `ErrnoError`s. */
export function namesIn(tool: Tool, folder: string): string[] {
  const names = tool.process.files.readdir(folder).map(([name]) => name);
  tool.spend(CALL_UNITS + 200 * names.length);
  return names.sort(compareText);
}

/** Makes a system call. If it fails, this complains with "context: reason" and returns false. */
export function* tryTo(tool: Tool, context: string, call: () => unknown): Task<boolean> {
  if (tool.spend(CALL_UNITS)) yield* tool.pause();
  try {
    call();
    return true;
  } catch (error) {
    yield* tool.complain(`${context}: ${strerror(error)}`);
    return false;
  }
}

const describeFailure = (path: string, isListing: boolean): string =>
  `cannot ${isListing ? "read directory" : "access"} ${quoteName(path)}`;

/** Visits a path and all below it, in order of name. */
export function* walk(
  tool: Tool,
  root: string,
  { follows, enter, leave, describe = describeFailure }: Visitor,
): Task<void> {
  const stack: { entry: Entry | undefined; names: string[] }[] = [{ entry: undefined, names: [root] }];
  const open = new Set<number>();
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const parent = top.entry;
    const name = top.names.pop();
    if (name === undefined) {
      stack.pop();
      open.delete(parent?.stat.ino ?? 0);
      if (parent && leave) yield* leave(parent);
      continue;
    }
    const path = parent ? joinPath(parent.path, name) : name;
    let stat = follows === "all" || (follows && !parent) ? statOrNothing(tool, path) : undefined;
    tool.spend(20 * path.length);
    const look = (): void => {
      stat ??= tool.process.files.stat(path, false);
    };
    if (!(yield* tryTo(tool, describe(path, false), look)) || !stat) continue;
    if (open.has(stat.ino)) {
      yield* tool.complain(`File system loop detected at ${quoteName(path)}`);
      continue;
    }
    const entry = { path, stat, parent, depth: stack.length - 1 };
    let names: string[] = [];
    const list = (): void => {
      names = namesIn(tool, path).reverse();
    };
    if ((!enter || (yield* enter(entry))) && stat.kind === "directory") yield* tryTo(tool, describe(path, true), list);
    stack.push({ entry, names });
    open.add(stat.ino);
  }
}

/** Asks on stderr, and reads the answer from stdin. */
export function* confirm(tool: Tool, question: string): Task<boolean> {
  yield* tool.printError(`${tool.name}: ${question}? `);
  const reader = tool.open("-");
  let first: number | undefined;
  for (let bytes = yield* reader.bytes(1); bytes && bytes[0] !== 10; bytes = yield* reader.bytes(1)) first ??= bytes[0];
  return first !== undefined && "yY".includes(String.fromCharCode(first));
}
