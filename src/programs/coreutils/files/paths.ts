import { attempt, ErrnoError } from "../../../fs/errno.ts";
import { isWithin, dirname as parentOf, resolvePath, segmentsOf } from "../../../fs/paths.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { quoteIfNeeded, strerror } from "../../kit/messages.ts";
import { type Tool, utility } from "../../kit/tool.ts";
import { CALL_UNITS, folderOf, joinPath, lastName } from "./walk.ts";

const MAX_LINKS = 40;

/** An absolute path without links. `mustExist` is "e" for all of it, "f" for all but its end, and "m" for none. */
export function canonical(tool: Tool, path: string, mustExist: string): string {
  const { files } = tool.process;
  if (path === "") throw new ErrnoError("ENOENT");
  const rest = segmentsOf(path).reverse();
  let [resolved, links] = [path.startsWith("/") ? "/" : files.cwd, 0];
  for (let name = rest.pop(); name !== undefined; name = rest.pop()) {
    tool.process.charge(CALL_UNITS + 10 * resolved.length);
    const next = name === "." ? resolved : name === ".." ? parentOf(resolved) : joinPath(resolved, name);
    const target = attempt(() => files.readlink(next));
    if (target === undefined) {
      if (mustExist === "e" || (mustExist === "f" && rest.length > 0)) files.stat(rest.length > 0 ? `${next}/` : next);
      resolved = next;
    } else {
      if (++links > MAX_LINKS) throw new ErrnoError("ELOOP");
      if (target.startsWith("/")) resolved = "/";
      rest.push(...segmentsOf(target).reverse());
    }
  }
  return resolved;
}

export function relativePath(folder: string, path: string): string {
  const [from, to] = [segmentsOf(folder), segmentsOf(path)];
  let shared = 0;
  while (shared < from.length && from[shared] === to[shared]) shared++;
  return [...from.slice(shared).map(() => ".."), ...to.slice(shared)].join("/") || ".";
}

function* printEach(
  tool: Tool,
  paths: readonly string[],
  end: string,
  isQuiet: boolean,
  answer: (path: string) => string,
): Task<void> {
  for (const path of paths) {
    let text: string;
    try {
      text = answer(path);
    } catch (error) {
      const reason = strerror(error);
      tool.status = 1;
      if (!isQuiet) yield* tool.warn(`${quoteIfNeeded(path)}: ${reason}`);
      continue;
    }
    yield* tool.print(text + end);
  }
}

export const readlink = utility(function* (tool): Task<void> {
  const options = tool.options(
    "f|canonicalize e|canonicalize-existing m|canonicalize-missing n|no-newline q|s|quiet|silent v|verbose z|zero",
  );
  const paths = options.expectOperands(1, Infinity);
  const mode = options.last("f", "e", "m");
  const end = options.has("n") && paths.length === 1 ? "" : options.has("z") ? "\0" : "\n";
  yield* printEach(tool, paths, end, options.last("q", "v") !== "v", (path) =>
    mode ? canonical(tool, path, mode) : tool.process.files.readlink(path),
  );
});

export const realpath = utility(function* (tool): Task<void> {
  const options = tool.options(
    "e|canonicalize-existing m|canonicalize-missing L|logical P|physical q|quiet relative-to= relative-base= s|strip|no-symlinks z|zero",
  );
  const { files } = tool.process;
  const mode = options.last("e", "m") ?? "f";
  const style = options.last("L", "P", "s");
  const resolve = (path: string): string => {
    const written = resolvePath(files.cwd, path);
    const real = canonical(tool, style === "L" || style === "s" ? written : path, mode);
    return style === "s" ? written : real;
  };
  const base = options.get("relative-base");
  const start = options.get("relative-to") ?? base;
  yield* printEach(
    tool,
    options.expectOperands(1, Infinity),
    options.has("z") ? "\0" : "\n",
    options.has("q"),
    (path) => {
      const real = resolve(path);
      if (
        start === undefined ||
        (base !== undefined && ![real, resolve(start)].every((each) => isWithin(resolve(base), each)))
      )
        return real;
      return relativePath(resolve(start), real);
    },
  );
});

export const basename = utility(function* (tool): Task<void> {
  const options = tool.options("+ a|multiple s|suffix= z|zero");
  const isMany = options.has("a", "s");
  const operands = options.expectOperands(1, isMany ? Infinity : 2);
  const suffix = (isMany ? options.get("s") : operands[1]) ?? "";
  for (const name of (isMany ? operands : operands.slice(0, 1)).map(lastName)) {
    yield* tool.print(
      (name !== suffix && name.endsWith(suffix) ? name.slice(0, name.length - suffix.length) : name) +
        (options.has("z") ? "\0" : "\n"),
    );
  }
});

export const dirname = utility(function* (tool): Task<void> {
  const options = tool.options("z|zero");
  for (const path of options.expectOperands(1, Infinity))
    yield* tool.print(folderOf(path) + (options.has("z") ? "\0" : "\n"));
});
