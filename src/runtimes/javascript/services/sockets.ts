import { ErrnoError } from "../../../fs/errno.ts";
import { Socket, type SocketCalls, socketCalls } from "../../../worker/syscalls.ts";
import type { ProcessContext } from "./service.ts";

export interface SocketsService extends SocketCalls {
  /** Has the other end's next read fail, once this one is closed. */
  reset(fd: number): void;
}

export default ({ process, files }: ProcessContext): SocketsService => ({
  ...socketCalls(process),
  reset(fd): void {
    const socket = files.get(fd);
    if (socket instanceof Socket && socket.peer) socket.peer.failure = new ErrnoError("ECONNRESET");
  },
});
