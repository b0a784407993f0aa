import { Buffer } from "node:buffer";
import { Readable } from "node:stream";
import type { Head, MessageReader, Part } from "../../../../http/message.ts";
import type { Socket } from "../net/socket.ts";

/** Of these, Node keeps only the first. */
const SINGLE =
  /^(age|authorization|content-(length|type)|etag|expires|from|host|if-(un)?modified-since|last-modified|location|max-forwards|proxy-authorization|referer|retry-after|server|user-agent)$/;

export const connectionReset = (message: string): Error => Object.assign(new Error(message), { code: "ECONNRESET" });

export class IncomingMessage extends Readable {
  socket: Socket;
  httpVersion = "1.1";
  httpVersionMajor = 1;
  httpVersionMinor = 1;
  complete = false;
  aborted = false;
  rawHeaders: string[] = [];
  headers: Record<string, string | string[]> = {};
  headersDistinct: Record<string, string[]> = Object.create(null);
  trailers = {};
  rawTrailers = [];
  url = "";
  method: string | null = null;
  statusCode: number | null = null;
  statusMessage: string | null = null;

  constructor(socket: Socket) {
    super();
    this.socket = socket;
  }

  get connection(): Socket {
    return this.socket;
  }

  setTimeout(ms: number, callback?: () => void): this {
    this.socket.setTimeout(ms, callback);
    return this;
  }

  override _read(): void {
    this.socket?.resume();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    if (!this.complete) {
      this.aborted = true;
      this.emit("aborted");
      this.socket?.destroy();
    }
    // As in Node: a client that hangs up must not crash a server that does not listen for it.
    done(this.listenerCount("error") > 0 ? error : null);
  }
}

export function describe(message: IncomingMessage, { start, headers }: Head): void {
  const isResponse = start[0].startsWith("HTTP/");
  const minor = Number(start[isResponse ? 0 : 2].at(-1));
  Object.assign(message, { httpVersion: `1.${minor}`, httpVersionMinor: minor, rawHeaders: headers.flat() });
  Object.assign(
    message,
    isResponse ? { statusCode: Number(start[1]), statusMessage: start[2] } : { method: start[0], url: start[1] },
  );
  for (const [name, value] of headers) {
    const key = name.toLowerCase();
    const values = [...(message.headersDistinct[key] ?? []), value];
    message.headersDistinct[key] = values;
    message.headers[key] =
      key === "set-cookie"
        ? values
        : SINGLE.test(key)
          ? (values[0] as string)
          : values.join(key === "cookie" ? "; " : ", ");
  }
}

/** Passes a piece of the body, or its end, to the message. */
export function feed(message: IncomingMessage, part: Exclude<Part, { head: Head }>): void {
  if ("end" in part) {
    message.complete = true;
    message.push(null);
  } else if (!message.push(Buffer.from(part.data.buffer, part.data.byteOffset, part.data.length)))
    message.socket.pause();
}

/** Gives a connection to whoever listens for "upgrade", with the bytes that came after the head. */
export function handOver(
  socket: Socket,
  reader: MessageReader,
  listeners: Record<string, (...args: never[]) => void>,
): Buffer {
  for (const [name, listener] of Object.entries(listeners)) socket.off(name, listener as () => void);
  Object.assign(socket, { readableFlowing: null });
  return Buffer.concat(reader.takeRest());
}
