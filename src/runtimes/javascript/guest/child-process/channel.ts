import { EventEmitter } from "node:events";
import { invalidArgType, nodeError, notProvided } from "../core/errors.ts";
import { nextTick } from "../core/event-loop.ts";
import { loadBuiltin } from "../core/lazy.ts";
import { validateObject } from "../core/validate.ts";
import { Handle } from "../net/handle.ts";
import { Socket } from "../net/socket.ts";
import { resuming } from "../stream/resuming.ts";
import { missingArgs } from "../util/validate.ts";
import { FrameReader, frameOf } from "../v8/frames.ts";

type Callback = (error: Error | null) => void;

interface Format {
  encode(message: unknown): string | Uint8Array;
  /** The messages that this chunk completes. */
  decode(chunk: never): unknown[];
}

function jsonLines(stream: Socket): Format {
  let unfinished = "";
  stream.setEncoding("utf8");
  return {
    encode: (message) => `${JSON.stringify(message)}\n`,
    decode(text: string): unknown[] {
      const lines = text.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() as string;
      return lines.map((line) => JSON.parse(line));
    },
  };
}

function clones(): Format {
  const { serialize, deserialize } = loadBuiltin<typeof import("node:v8")>("v8");
  const frames = new FrameReader();
  return {
    encode: (message) => frameOf(serialize(message)),
    decode: (bytes: Uint8Array) => frames.take(bytes).map((frame) => deserialize(frame)),
  };
}

/** `channel`: it keeps the process alive while anything counts on it, unless `ref` or `unref` has settled that. */
function controlOf(stream: Socket, fd: number): object {
  let count = 0;
  let isChosen = false;
  const countBy = (step: number) => (): void => {
    count += step;
    if (!isChosen) stream[count > 0 ? "ref" : "unref"]();
  };
  const choose = (method: "ref" | "unref") => (): void => {
    isChosen = true;
    stream[method]();
  };
  const methods = { ref: choose("ref"), unref: choose("unref"), refCounted: countBy(1), unrefCounted: countBy(-1) };
  return Object.assign(new EventEmitter(), { fd, ...methods });
}

/** Gives a child or `process` its `send`, `disconnect` and "message" events. */
export function attachChannel(owner: EventEmitter, fd: number, serialization: string | undefined): Socket {
  const stream = new Socket({ handle: new Handle(fd, true) });
  const format = serialization === "advanced" ? clones() : jsonLines(stream);
  const state = owner as EventEmitter & { connected: boolean; channel: unknown };
  // A message that comes before its listener is kept, as in Node.
  const early: unknown[] = [];
  const deliver = (): void =>
    resuming(() => {
      while (early.length > 0 && owner.listenerCount("message") > 0) owner.emit("message", early.shift(), undefined);
    });
  owner.on("newListener", (name) => name === "message" && nextTick(deliver));
  stream.on("data", (chunk) => {
    for (const message of format.decode(chunk as never)) {
      if (/^NODE_./.test((message as { cmd?: string } | null)?.cmd ?? ""))
        nextTick(() => owner.emit("internalMessage", message));
      else early.push(message);
      nextTick(deliver);
    }
  });
  stream.on("end", () => stream.destroy()).on("error", () => {});
  stream.on("close", () => {
    Object.assign(state, { connected: false, channel: null });
    owner.emit("disconnect");
  });
  Object.assign(owner, {
    connected: true,
    channel: controlOf(stream, fd),
    send(message: unknown, ...rest: unknown[]): boolean {
      const callback = rest.find((item) => typeof item === "function") as Callback | undefined;
      const [handle, options] = rest.slice(0, callback && rest.indexOf(callback));
      if (options !== undefined) validateObject(options, "options");
      if (message === undefined) throw missingArgs("message");
      if (/^(symbol|function|bigint)$/.test(typeof message))
        throw invalidArgType("message", "one of type string, object, number, or boolean", message);
      if (handle && typeof handle !== "object")
        throw nodeError(TypeError, "ERR_INVALID_HANDLE_TYPE", "This handle type cannot be sent");
      if (handle) throw notProvided("Sending a handle");
      if (state.connected) return stream.write(format.encode(message), (error?: Error) => callback?.(error ?? null));
      const error = nodeError(Error, "ERR_IPC_CHANNEL_CLOSED", "Channel closed");
      nextTick(() => (callback ? callback(error) : owner.emit("error", error)));
      return false;
    },
    disconnect(): void {
      if (state.connected) stream.destroySoon();
      else owner.emit("error", nodeError(Error, "ERR_IPC_DISCONNECTED", "IPC channel is already disconnected"));
      state.connected = false;
    },
  });
  return stream;
}

/** The child's side. It keeps the process alive only while something listens, unless the program says otherwise. */
export function joinParent(process: EventEmitter, fd: number, serialization: string | undefined): void {
  attachChannel(process, fd, serialization).unref();
  const { refCounted, unrefCounted } = Reflect.get(process, "channel");
  const isHeard = (name: unknown): boolean => name === "message" || name === "disconnect";
  process.on("newListener", (name) => isHeard(name) && refCounted());
  process.on("removeListener", (name) => isHeard(name) && unrefCounted());
}
