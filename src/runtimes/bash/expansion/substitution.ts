import { joinBytes } from "../../../fs/content.ts";
import { decode, unfinishedBytes } from "../../../programs/kit/text.ts";
import { CHUNK_BYTES } from "../../../programs/kit/writer.ts";
import { type OpenFile, PipeEnd, type Task } from "../../../worker/syscalls.ts";
import { fork, openPipe, waitFor } from "../executor/processes.ts";
import type { Shell } from "../executor/shell.ts";
import { handleSignals, isDoomed } from "../executor/traps.ts";
import type { Command } from "../syntax/ast.ts";

/** All that is left of a file, as text. */
export function* readAll(shell: Shell, file: OpenFile): Task<string> {
  let [text, claimed] = ["", 0];
  let buffer = new Uint8Array(256);
  let rest: Uint8Array = buffer.subarray(0, 0);
  try {
    for (;;) {
      while (!file.readable() && file instanceof PipeEnd && file.reads) {
        yield { ready: (): boolean => file.readable() || isDoomed(shell) };
        if (isDoomed(shell)) yield* handleSignals(shell);
      }
      const count = yield* file.read(buffer, null);
      if (count === 0) return text + decode(rest);
      claimed += shell.claim(2 * count);
      const bytes = rest.length > 0 ? joinBytes([rest, buffer.subarray(0, count)]) : buffer.subarray(0, count);
      const end = bytes.length - unfinishedBytes(bytes);
      text += decode(bytes.subarray(0, end));
      rest = bytes.slice(end);
      if (count === buffer.length && count < CHUNK_BYTES) buffer = new Uint8Array(CHUNK_BYTES);
      if (shell.process.spend(1000 + 2 * count)) yield;
    }
  } finally {
    shell.release(claimed);
  }
}

/** `$(<file)` is `$(cat <file)`. */
function withReader(body: Command | string): Command | string {
  if (typeof body === "string") return body.replace(/^\s*<(?![<(&>])/, "command -p cat <");
  if (body.type !== "simple" || body.words.length + body.assignments.length > 0) return body;
  if (body.redirections.length !== 1 || body.redirections[0]?.operator !== "<") return body;
  return { ...body, words: [{ parts: [{ type: "text", text: "/bin/cat", quoted: true }], raw: "cat" }] };
}

/** Runs `$(...)`, and returns its output without the newlines at its end. */
export function* substituteCommand(shell: Shell, body: Command | string): Task<string> {
  const { reader, writer, close } = openPipe(shell);
  const prepare = (child: Shell): void => {
    if (!shell.options.has("inherit_errexit") && !shell.options.has("posix")) child.options.delete("errexit");
    child.traceDepth++;
  };
  let text: string;
  try {
    const child = fork(shell, withReader(body), { mode: "nested", descriptors: [[1, writer]], prepare });
    close(writer);
    text = yield* readAll(shell, reader);
    shell.status = shell.substitutionStatus = yield* waitFor(shell, child);
  } finally {
    close();
  }
  if (text.includes("\0")) {
    yield* shell.warn("warning: command substitution: ignored null byte in input");
    text = text.replaceAll("\0", "");
  }
  let end = text.length;
  while (text[end - 1] === "\n") end--;
  return text.slice(0, end);
}
