import { ErrnoError } from "../../fs/errno.ts";
import {
  bytesOfText,
  encodeChunk,
  encodeHead,
  type Head,
  type Header,
  HttpError,
  hasNoBody,
  lists,
  MessageReader,
  staysOpen,
} from "../../http/message.ts";
import type { Address, Process, Socket, Task } from "../../worker/syscalls.ts";
import { nextPart } from "./connection.ts";

// Neither a browser nor the frame has sockets. So a connection to an allowed host ends here, in a process that reads
// HTTP from it and has the page make each request.

/** A browser sends a body only whole. */
function* readBody(process: Process, socket: Socket, reader: MessageReader): Task<Uint8Array> {
  let [body, size] = [new Uint8Array(0), 0];
  for (
    let part = yield* nextPart(process, socket, reader);
    part && "data" in part;
    part = yield* nextPart(process, socket, reader)
  ) {
    if (size + part.data.length > body.length) {
      const larger = new Uint8Array(
        Math.max(size + part.data.length, Math.min(body.length * 2, body.length + process.sharedMemory.available)),
      );
      process.cleanUps.push(process.sharedMemory.hold(larger.length - body.length));
      larger.set(body);
      body = larger;
    }
    body.set(part.data, size);
    size += part.data.length;
  }
  return body.slice(0, size);
}

function* relayResponse(process: Process, socket: Socket, head: Head, body: Uint8Array): Task<void> {
  const [method, target, version] = head.start;
  const client = socket.peer as Socket;
  const { host, port } = client.remote as Address;
  if (!target.startsWith("/")) throw new HttpError("Only a path can be asked for, so proxies and CONNECT do not work");
  if (lists(head.headers, "connection", "upgrade"))
    throw new HttpError("A connection cannot be upgraded, as to a WebSocket");
  const url = `${client.isSecure ? "https" : "http"}://${host}:${port}${target}`;
  const exchange = yield* process.network.open({ url, method, headers: head.headers, body });
  try {
    let isChunked = false;
    for (;;) {
      const part = yield* exchange.next(() => socket.isAbandoned);
      if (!part) throw new ErrnoError("EPIPE");
      if ("failure" in part) throw new HttpError(part.failure);
      if ("status" in part) {
        isChunked = version === "HTTP/1.1" && method !== "HEAD" && !hasNoBody(part.status);
        const framing: Header[] = isChunked ? [["transfer-encoding", "chunked"]] : [];
        if (!staysOpen(head) || version !== "HTTP/1.1") framing.push(["connection", "close"]);
        yield* socket.write(
          encodeHead({
            start: ["HTTP/1.1", String(part.status), part.statusText],
            headers: [...part.headers, ...framing],
          }),
          null,
        );
      } else {
        if (process.spend(part.data.length)) yield;
        yield* socket.write(isChunked ? encodeChunk(part.data) : part.data, null);
        if (part.data.length === 0) return;
      }
    }
  } finally {
    exchange.close();
  }
}

export default function* gateway(process: Process): Task<number> {
  const socket = process.files.get(0) as Socket;
  const reader = new MessageReader("request");
  try {
    for (
      let part = yield* nextPart(process, socket, reader);
      part && "head" in part;
      part = yield* nextPart(process, socket, reader)
    ) {
      const { head } = part;
      if (lists(head.headers, "expect", "100-continue"))
        yield* socket.write(bytesOfText("HTTP/1.1 100 Continue\r\n\r\n"), null);
      yield* relayResponse(process, socket, head, yield* readBody(process, socket, reader));
      for (const release of process.cleanUps.splice(0)) release();
      if (!staysOpen(head) || head.start[2] !== "HTTP/1.1") break;
    }
  } catch (error) {
    if (!(error instanceof HttpError || error instanceof RangeError || error instanceof ErrnoError)) throw error;
    const client = socket.peer as Socket;
    client.failure = new ErrnoError(
      "ECONNRESET",
      `the request to ${client.remote?.host}:${client.remote?.port} failed: ${error.message}`,
    );
  }
  return 0;
}
