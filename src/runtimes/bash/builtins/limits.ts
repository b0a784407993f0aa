import { Failure } from "../../../programs/kit/messages.ts";
import type { Task } from "../../../worker/syscalls.ts";
import type { Shell } from "../executor/shell.ts";
import { parseFlags, printLines } from "./flags.ts";

/** Shows the run's limits, which a guest cannot change. */
export function ulimit(shell: Shell, args: readonly string[]): Task<number> | number {
  const { given, operands } = parseFlags(args, "HSacfnstuv");
  const { diskBytes } = shell.process.files.fs.options;
  const { memoryBytes, maxProcesses, timeoutMs } = shell.process.limits;
  const limits: [letter: string, name: string, unit: string, value: number][] = [
    ["c", "core file size", "blocks, ", 0],
    ["f", "file size", "blocks, ", diskBytes / 1024],
    ["n", "open files", "", 1024],
    ["s", "stack size", "kbytes, ", 8192],
    ["t", "cpu time", "seconds, ", timeoutMs / 1000],
    ["u", "max user processes", "", maxProcesses],
    ["v", "virtual memory", "kbytes, ", memoryBytes / 1024],
  ];
  const asked = limits.filter(([letter]) => given.has("a") || given.has(letter));
  const lines = (asked.length > 0 ? asked : limits.slice(1, 2)).map(([letter, name, unit, value]) => {
    const text = Number.isFinite(value) ? String(Math.ceil(value)) : "unlimited";
    if (operands.length > 0 && operands[0] !== text)
      throw new Failure(`${name}: cannot modify limit: Operation not permitted`);
    return asked.length > 1 ? `${name.padEnd(20)} ${`(${unit}-${letter})`.padStart(19)} ${text}` : text;
  });
  return operands.length > 0 ? 0 : printLines(shell, lines);
}
