import { attempt } from "../../../fs/errno.ts";
import type { Stat } from "../../../fs/inode.ts";
import { compareText } from "../../../programs/kit/text.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { isSet } from "./assign.ts";
import type { Shell } from "./shell.ts";

const FILE_TESTS: Readonly<Record<string, (stat: Stat) => boolean>> = {
  a: () => true,
  e: () => true,
  O: () => true,
  G: () => true,
  c: ({ kind }) => kind === "device",
  d: ({ kind }) => kind === "directory",
  f: ({ kind }) => kind === "file",
  p: ({ kind }) => kind === "pipe",
  h: ({ kind }) => kind === "symlink",
  L: ({ kind }) => kind === "symlink",
  s: ({ size }) => size > 0,
  N: ({ mtimeMs, atimeMs }) => mtimeMs > atimeMs,
};
const MODE_TESTS: Readonly<Record<string, number>> = { r: 0o400, x: 0o100, u: 0o4000, g: 0o2000, k: 0o1000 };

/** The operators that `test` and `[[` share, such as `-f`. */
export function* testUnary(shell: Shell, operator: string, operand: string): Task<boolean> {
  const { files } = shell.process;
  const letter = operator.charAt(1);
  if (letter === "n" || letter === "z") return (operand === "") === (letter === "z");
  if (letter === "v") return yield* isSet(shell, operand);
  if (letter === "o") return shell.options.has(operand);
  if (letter === "R") return shell.variables.find(operand)?.flags.includes("n") ?? false;
  if (letter === "t") return /^\d+$/.test(operand) && files.find(Number(operand))?.tty !== undefined;
  shell.process.charge(1000);
  const stat = attempt(() => files.stat(operand, letter !== "h" && letter !== "L"));
  if (!stat) return false;
  if (letter === "w") return attempt(() => files.access(operand, 2) ?? true) ?? false;
  return FILE_TESTS[letter]?.(stat) ?? (stat.mode & (MODE_TESTS[letter] ?? 0)) !== 0;
}

export const isNumericTest = (operator: string): boolean => /^-(eq|ne|[lg][te])$/.test(operator);

export function compareNumbers(operator: string, left: bigint, right: bigint): boolean {
  if (left === right) return operator === "-eq" || operator === "-le" || operator === "-ge";
  return operator === "-ne" || operator[1] === (left < right ? "l" : "g");
}

/** All but the numeric ones. */
export function testBinary({ process: { files } }: Shell, operator: string, left: string, right: string): boolean {
  if (operator.endsWith("=")) return (left === right) !== (operator === "!=");
  if (operator === "<" || operator === ">") return compareText(left, right) === (operator === "<" ? -1 : 1);
  const [first, second] = [left, right].map((path) => attempt(() => files.stat(path)));
  if (operator === "-ef") return first !== undefined && first.ino === second?.ino;
  const [newer, older] = operator === "-nt" ? [first, second] : [second, first];
  return newer !== undefined && (!older || newer.mtimeMs > older.mtimeMs);
}
