import { ErrnoError } from "../../fs/errno.ts";
import type { Process } from "../process/process.ts";
import { type Address, Socket } from "./socket.ts";

/** The calls on sockets by descriptor. None waits. Failures are `ErrnoError`s. */
export interface SocketCalls {
  open(): number;
  pair(): [number, number];
  /** Gives the port. */
  bind(fd: number, port: number): number;
  listen(fd: number): void;
  /** Undefined if no connection is waiting. */
  accept(fd: number): number | undefined;
  connect(fd: number, host: string, port: number): void;
  secure(fd: number): void;
  finishWriting(fd: number): void;
  addresses(fd: number): { readonly port: number; readonly remote: Address | undefined };
  /** Throws what a read has failed with. */
  check(fd: number): void;
}

export function socketCalls(process: Process): SocketCalls {
  const { files, network } = process;
  const at = (fd: number): Socket => {
    const file = files.get(fd);
    if (!(file instanceof Socket)) throw new ErrnoError("ENOTSOCK");
    return file;
  };
  const adopt = (socket: Socket): number => {
    try {
      return files.adopt(socket);
    } catch (error) {
      socket.close();
      throw error;
    }
  };
  return {
    open: () => adopt(new Socket()),
    pair(): [number, number] {
      const fd = adopt(new Socket());
      return [fd, adopt(network.pair(at(fd)))];
    },
    bind(fd, port): number {
      network.bind(at(fd), port);
      return at(fd).port;
    },
    listen: (fd) => network.listen(at(fd)),
    accept(fd): number | undefined {
      const { backlog } = at(fd);
      if (!backlog) throw new ErrnoError("EINVAL");
      return backlog.length > 0 ? adopt(backlog.shift() as Socket) : undefined;
    },
    connect: (fd, host, port) => network.connect(process, at(fd), String(host), port),
    secure(fd): void {
      at(fd).isSecure = true;
    },
    finishWriting: (fd) => at(fd).finishWriting(),
    addresses: (fd) => ({ port: at(fd).port, remote: at(fd).remote }),
    check(fd): void {
      const { failure } = at(fd);
      if (failure) throw failure;
    },
  };
}
