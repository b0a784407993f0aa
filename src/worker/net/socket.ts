import { ErrnoError } from "../../fs/errno.ts";
import { type OpenFile, pipeStat, type Stat } from "../files/open-file.ts";
import type { PipeEnd } from "../files/pipe.ts";
import type { Task } from "../scheduling/task.ts";

export interface Address {
  readonly host: string;
  readonly port: number;
}

/** A TCP socket: new, then listening or one end of a connection. */
export class Socket implements OpenFile {
  port = 0;
  remote: Address | undefined;
  peer: Socket | undefined;
  /** Connections that have not been accepted, for one that listens. */
  backlog: Socket[] | undefined;
  /** Set by a client that wants TLS, which the host then speaks for it. */
  isSecure = false;
  /** What a read fails with, once the bytes before it have been read. */
  failure: ErrnoError | undefined;
  onClose: (() => void) | undefined;
  #input: PipeEnd | undefined;
  #output: PipeEnd | undefined;

  /** True once the other end has closed for good, and not just finished writing. */
  get isAbandoned(): boolean {
    return this.#output?.pipe.reader.isOpen === false;
  }

  attach(peer: Socket, input: PipeEnd, output: PipeEnd): void {
    this.peer = peer;
    this.#input = input;
    this.#output = output;
  }

  *read(into: Uint8Array, position: number | null): Task<number> {
    if (!this.#input) throw new ErrnoError("ENOTCONN");
    const count = yield* this.#input.read(into, position);
    if (count === 0 && into.length > 0 && this.failure) throw this.failure;
    return count;
  }

  write(bytes: Uint8Array, position: number | null): Task<number> {
    if (!this.#output?.isOpen) throw new ErrnoError(this.#output ? "EPIPE" : "ENOTCONN");
    return this.#output.write(bytes, position);
  }

  stat(): Stat {
    return pipeStat();
  }

  readable(): boolean {
    return this.backlog ? this.backlog.length > 0 : (this.#input?.readable() ?? true);
  }

  room(): number {
    return this.#output?.isOpen ? this.#output.room() : this.backlog ? 0 : Number.POSITIVE_INFINITY;
  }

  finishWriting(): void {
    if (!this.#output) throw new ErrnoError("ENOTCONN");
    this.#output.close();
  }

  close(): void {
    this.#input?.close();
    this.#output?.close();
    for (const waiting of this.backlog?.splice(0) ?? []) waiting.close();
    this.onClose?.();
  }
}
