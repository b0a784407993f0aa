import { Failure } from "../errno.ts";
import { type Guest, type SystemCalls, systemCall } from "../system-call.ts";

/** Preview 1 has no call that makes a socket, and a program is handed none. */
function refuse({ descriptors }: Guest, fd: number, ..._rest: number[]): never {
  descriptors.get(fd);
  throw new Failure("ENOTSOCK");
}

export const socketCalls: SystemCalls = {
  sock_accept: systemCall("iii", refuse),
  sock_recv: systemCall("iiiiii", refuse),
  sock_send: systemCall("iiiii", refuse),
  sock_shutdown: systemCall("ii", refuse),
};
