import { resolvePath } from "../../../fs/paths.ts";
import { Failure, orFail } from "../../../programs/kit/messages.ts";
import { applyMode, spellPermissions } from "../../../programs/kit/mode.ts";
import type { Task } from "../../../worker/syscalls.ts";
import type { Shell } from "../executor/shell.ts";
import { abbreviate } from "../expansion/prompt.ts";
import { type Flags, parseFlags, printLines, USAGE } from "./flags.ts";

const MAX_STACKED = 4096;

const isPhysical = (shell: Shell, { given }: Flags): boolean =>
  given.has("P") || (shell.options.has("physical") && !given.has("L"));

function changeFolder(shell: Shell, path: string, followsLinks = false): void {
  const { process, variables } = shell;
  const logical = resolvePath(shell.cwd, path);
  const isLogical =
    !followsLinks &&
    process.files.kindOf(logical) === "directory" &&
    (process.files.kindOf(path) || /^[./]+$/.test(path) || path.startsWith("../"));
  orFail(path, () => process.files.chdir(isLogical ? logical : path));
  variables.set("OLDPWD", variables.get("PWD") ?? shell.cwd);
  shell.cwd = isLogical ? logical : process.files.cwd;
  variables.set("PWD", shell.cwd);
}

export function* cd(shell: Shell, args: readonly string[]): Task<number> {
  const flags = parseFlags(args, "LPe");
  const [given, extra] = flags.operands;
  if (extra !== undefined) throw new Failure("too many arguments");
  const variable = given === undefined ? "HOME" : given === "-" ? "OLDPWD" : undefined;
  const path = variable ? shell.variables.get(variable) : given;
  if (path === undefined) throw new Failure(`${variable} not set`);
  const folders = /^(\/|\.\.?(\/|$))/.test(path) ? [] : (shell.variables.get("CDPATH")?.split(":") ?? []);
  const base = folders.find((folder) => shell.process.files.kindOf(`${folder || "."}/${path}`) === "directory");
  changeFolder(shell, base ? `${base}/${path}` : path || ".", isPhysical(shell, flags));
  return base || given === "-" ? yield* printLines(shell, [shell.cwd]) : 0;
}

export function pwd(shell: Shell, args: readonly string[]): Task<number> {
  return printLines(shell, [isPhysical(shell, parseFlags(args, "LP")) ? shell.process.files.cwd : shell.cwd]);
}

/** The place in the stack that `+N` or `-N` means. */
function placeOf(shell: Shell, word: string | undefined): number | undefined {
  if (!/^[-+]\d+$/.test(word ?? "")) return undefined;
  const { length } = shell.folderStack;
  const place = word?.startsWith("+") ? Number(word) : length + Number(word);
  if (place < 0 || place > length)
    throw new Failure(length > 0 ? `${word}: directory stack index out of range` : "directory stack empty");
  return place;
}

export function dirs(shell: Shell, args: readonly string[]): Task<number> {
  const place = placeOf(shell, args.at(-1));
  const { given, operands } = parseFlags(place === undefined ? args : args.slice(0, -1), "clpv");
  if (operands.length > 0) throw new Failure(`${operands[0]}: invalid option`, USAGE);
  const folders = [shell.cwd, ...shell.folderStack].map((path) => (given.has("l") ? path : abbreviate(shell, path)));
  if (given.has("c")) shell.folderStack = [];
  const lines = given.has("v") ? folders.map((path, index) => `${String(index).padStart(2)}  ${path}`) : folders;
  if (place !== undefined) return printLines(shell, lines.slice(place, place + 1));
  return printLines(shell, given.has("c") ? [] : given.has("v") || given.has("p") ? lines : [lines.join(" ")]);
}

export function pushd(shell: Shell, args: readonly string[]): Task<number> {
  const place = placeOf(shell, args[0]);
  const { given, operands } = parseFlags(place === undefined ? args : [], "n");
  const [path, extra] = operands;
  if (extra !== undefined) throw new Failure("too many arguments");
  const stack = [shell.cwd, ...shell.folderStack];
  if (stack.length > MAX_STACKED) throw new Failure("directory stack full");
  if (place === undefined && path === undefined && stack.length < 2) throw new Failure("no other directory");
  if (given.has("n") && path !== undefined) shell.folderStack = [path, ...shell.folderStack];
  else {
    const turned =
      place === undefined ? [stack[1], stack[0], ...stack.slice(2)] : [...stack.slice(place), ...stack.slice(0, place)];
    const [top, ...rest] = (
      path === undefined ? turned : [path === "-" ? (shell.variables.get("OLDPWD") ?? path) : path, ...stack]
    ) as string[];
    changeFolder(shell, top as string);
    shell.folderStack = rest;
  }
  return dirs(shell, []);
}

export function popd(shell: Shell, args: readonly string[]): Task<number> {
  const [next] = shell.folderStack;
  if (next === undefined) throw new Failure("directory stack empty");
  const named = placeOf(shell, args[0]);
  const { given, operands } = parseFlags(args.slice(named === undefined ? 0 : 1), "n");
  if (operands.length > 0) throw new Failure(`${operands[0]}: invalid argument`, USAGE);
  const place = named ?? +given.has("n");
  if (place === 0) changeFolder(shell, next);
  shell.folderStack = shell.folderStack.toSpliced(Math.max(0, place - 1), 1);
  return dirs(shell, []);
}

export function* umask(shell: Shell, args: readonly string[]): Task<number> {
  const { files } = shell.process;
  const { given, operands } = parseFlags(args, "Sp");
  const [text] = operands;
  if (text !== undefined) {
    const mode = applyMode(text, ~files.umask & 0o777, false, 0);
    if (mode === undefined)
      throw new Failure(`${text}: ${/^\d/.test(text) ? "octal number out of range" : "invalid symbolic mode"}`);
    files.umask = (/^\d/.test(text) ? mode : ~mode) & 0o777;
    if (!given.has("S")) return 0;
  }
  const symbolic = spellPermissions(~files.umask & 0o777)
    .replace(/(...)(...)(...)/, "u=$1,g=$2,o=$3")
    .replaceAll("-", "");
  const prefix = given.has("p") ? `umask ${given.has("S") ? "-S " : ""}` : "";
  return yield* printLines(shell, [prefix + (given.has("S") ? symbolic : files.umask.toString(8).padStart(4, "0"))]);
}
