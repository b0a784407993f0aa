import type { EventEmitter } from "node:events";
import { nodeError, notProvided } from "../core/errors.ts";
import { nextTick } from "../core/event-loop.ts";
import { DescriptorStream, type Descriptors } from "../stream/descriptor-stream.ts";
import { resuming } from "../stream/resuming.ts";
import { missingArgs } from "../util/validate.ts";

type Callback = (error: Error | null) => void;

/** Gives a child or `process` its `send`, `disconnect` and "message" events, as lines of JSON. */
export function attachChannel(owner: EventEmitter, descriptors: Descriptors): DescriptorStream {
  const stream = new DescriptorStream(descriptors);
  const state = owner as EventEmitter & { connected: boolean };
  let unfinished = "";
  // A message that comes before its listener is kept, as in Node.
  const early: unknown[] = [];
  const deliver = (): void =>
    resuming(() => {
      while (early.length > 0 && owner.listenerCount("message") > 0) owner.emit("message", early.shift());
    });
  owner.on("newListener", (name) => name === "message" && nextTick(deliver));
  stream.setEncoding("utf8").on("data", (text: string) => {
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop() as string;
    for (const line of lines) early.push(JSON.parse(line));
    deliver();
  });
  stream.on("end", () => stream.destroy()).on("error", () => {});
  stream.on("close", () => {
    state.connected = false;
    owner.emit("disconnect");
  });
  Object.assign(owner, {
    connected: true,
    channel: { ref: (): unknown => stream.ref(), unref: (): unknown => stream.unref() },
    send(message: unknown, ...rest: unknown[]): boolean {
      const callback = rest.find((item) => typeof item === "function") as Callback | undefined;
      if (message === undefined) throw missingArgs("message");
      if (rest[0] && rest[0] !== callback) throw notProvided("Sending a handle");
      if (state.connected)
        return stream.write(`${JSON.stringify(message)}\n`, (error) => callback?.(error ?? null)) || true;
      const error = nodeError(Error, "ERR_IPC_CHANNEL_CLOSED", "Channel closed");
      nextTick(() => (callback ? callback(error) : owner.emit("error", error)));
      return false;
    },
    disconnect(): void {
      if (state.connected) stream.end(() => stream.destroy());
      else owner.emit("error", nodeError(Error, "ERR_IPC_DISCONNECTED", "IPC channel is already disconnected"));
      state.connected = false;
    },
  });
  return stream;
}

/** The child's side. It keeps the process alive only while something listens. */
export function joinParent(process: EventEmitter, variable: string): void {
  const [readFd, writeFd] = variable.split(",").map(Number);
  const stream = attachChannel(process, { readFd, writeFd }).unref();
  const update = (): unknown =>
    process.listenerCount("message") + process.listenerCount("disconnect") > 0 ? stream.ref() : stream.unref();
  for (const event of ["newListener", "removeListener"]) process.on(event, () => nextTick(update));
}
