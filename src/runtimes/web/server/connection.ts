import { type Content, piecesOf } from "../../../fs/content.ts";
import { encodeHead, type Head, type Header, HttpError, MessageReader } from "../../../http/message.ts";
import { type Process, roomIn, type Socket, type Task } from "../../../worker/syscalls.ts";

const READ_BYTES = 16_384;
const REASONS: Readonly<Record<number, string>> = {
  200: "OK",
  304: "Not Modified",
  400: "Bad Request",
  403: "Forbidden",
  404: "Not Found",
  405: "Method Not Allowed",
  500: "Internal Server Error",
};

export interface Reply {
  readonly status: number;
  readonly type: string;
  readonly etag?: string;
  /** Unset for a stream of events, which stays open. */
  readonly body?: string | Content;
}

/** One request and its reply. It never blocks, so a client that stops reading holds up no other. */
export class Connection {
  isClosed = false;
  readonly #process: Process;
  readonly #socket: Socket;
  readonly #fd: number;
  readonly #reader = new MessageReader("request");
  #unsent: Uint8Array[] = [];
  #hasRequest = false;
  #isComplete = false;

  constructor(process: Process, socket: Socket) {
    this.#process = process;
    this.#socket = socket;
    this.#fd = process.files.adopt(socket);
  }

  get hasWork(): boolean {
    const socket = this.#socket;
    return socket.isAbandoned || (this.#hasRequest ? this.#unsent.length > 0 && roomIn(socket) > 0 : socket.readable());
  }

  /** The request, at the one call that completes its head. */
  *receive(): Task<Head | undefined> {
    if (this.#hasRequest || !this.#socket.readable()) return undefined;
    const buffer = new Uint8Array(READ_BYTES);
    const count = yield* this.#socket.read(buffer, null);
    this.#reader.push(buffer.subarray(0, count));
    try {
      const part = this.#reader.next();
      this.#hasRequest = part !== undefined;
      if (part && "head" in part) return part.head;
      if (count === 0) this.#close();
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      this.#hasRequest = true;
      this.reply({ status: 400, type: "text/plain", body: error.message }, true);
    }
    return undefined;
  }

  reply({ status, type, etag, body }: Reply, sendsBody: boolean): void {
    const pieces = typeof body === "string" ? [new TextEncoder().encode(body)] : body ? [...piecesOf(body)] : [];
    const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
    const headers: Header[] = [
      ["content-type", type.startsWith("text/") ? `${type}; charset=utf-8` : type],
      ["cache-control", "no-cache"],
      ["connection", "close"],
    ];
    if (etag) headers.push(["etag", etag]);
    if (body !== undefined) headers.push(["content-length", String(length)]);
    const head = encodeHead({ start: ["HTTP/1.1", String(status), REASONS[status] as string], headers });
    this.#unsent = sendsBody ? [head, ...pieces] : [head];
    this.#isComplete = body !== undefined || !sendsBody;
  }

  sendEvent(data: unknown): void {
    // A client that lags so far is cut off, and starts afresh when it comes back.
    if (this.#unsent.length > 16) this.#close();
    else this.#unsent.push(new TextEncoder().encode(`data: ${JSON.stringify(data)}\n\n`));
  }

  /** Writes what there is room for. */
  *flush(): Task<void> {
    const socket = this.#socket;
    const unsent = this.#unsent;
    while (!this.isClosed && !socket.isAbandoned && unsent[0] && roomIn(socket) > 0) {
      const count = yield* socket.write(unsent[0].subarray(0, roomIn(socket)), null);
      if (count === unsent[0].length) unsent.shift();
      else unsent[0] = unsent[0].subarray(count);
      this.#process.charge(count);
    }
    if (socket.isAbandoned || (this.#isComplete && unsent.length === 0)) this.#close();
  }

  #close(): void {
    if (!this.isClosed) this.#process.files.close(this.#fd);
    this.isClosed = true;
  }
}
