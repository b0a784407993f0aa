import { ErrnoError } from "../../fs/errno.ts";
import { type Process, roomIn, Socket, type Task, waitForFiles } from "../../worker/syscalls.ts";

const CHUNK_BYTES = 65_536;

/** Joins the standard streams to one of the sandbox's ports. This is how the page reaches a guest's server. */
export function* relay(process: Process, port: number): Task<number> {
  const { files } = process;
  const [input, output, socket] = [files.get(0), files.get(1), new Socket()];
  const buffer = new Uint8Array(CHUNK_BYTES);
  try {
    files.adopt(socket);
    process.network.connect(process, socket, "localhost", port);
    for (let hasInput = true; ; ) {
      const takesInput = hasInput && !socket.isAbandoned;
      if (socket.readable()) {
        const count = yield* socket.read(buffer, null);
        if (count === 0) return 0;
        yield* output.write(buffer.subarray(0, count), null);
        yield;
      } else if (takesInput && roomIn(socket) > 0 && input.readable()) {
        const count = yield* input.read(buffer.subarray(0, roomIn(socket)), null);
        hasInput = count > 0;
        yield* socket.write(buffer.subarray(0, count), null);
      } else if (takesInput && roomIn(socket) === 0) yield waitForFiles([socket], [socket]);
      else yield waitForFiles(takesInput ? [socket, input] : [socket], []);
    }
  } catch (error) {
    if (!(error instanceof ErrnoError)) throw error;
    return 1;
  }
}
