import type { Environment, OpenFile, Process } from "../../worker/syscalls.ts";
import { orFail } from "./messages.ts";
import { joinRawBytes } from "./text.ts";
import type { Tool } from "./tool.ts";

/** Starts `sh -c command` with the tool's standard streams, but for those in `replaced`. Flush first. */
export function startCommand(
  { process }: Tool,
  command: string,
  env: Environment,
  replaced: [number, OpenFile][] = [],
): Process {
  const inherited = [...process.files.descriptors()].filter(([fd]) => fd <= 2);
  const descriptors = new Map([...inherited, ...replaced]);
  return orFail(`cannot run \`${command}'`, () =>
    process.spawn({ argv: ["/bin/sh", "-c", joinRawBytes(command)], env, descriptors }),
  );
}

/** Starts a command whose stdin (0) or stdout (1) is a pipe, and returns the descriptor of the pipe's other end. */
export function startPiped(
  tool: Tool,
  command: string,
  env: Environment,
  stream: 0 | 1,
): { child: Process; fd: number } {
  const { files } = tool.process;
  const [readFd, writeFd] = orFail("cannot make a pipe", () => files.pipe());
  const [theirs, ours] = stream === 0 ? [readFd, writeFd] : [writeFd, readFd];
  try {
    return { child: startCommand(tool, command, env, [[stream, files.get(theirs)]]), fd: ours };
  } finally {
    files.close(theirs);
  }
}
