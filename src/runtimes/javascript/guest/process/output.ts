import type { Writable } from "node:stream";
import type { NodeError } from "../core/errors.ts";
import { nextTick } from "../core/event-loop.ts";
import { loadBuiltin } from "../core/lazy.ts";
import { system } from "../core/system.ts";

const SIGPIPE = 13;

type WriteArguments = [chunk: unknown, encoding?: unknown, callback?: unknown];

/**
 * `process.stdout` or `process.stderr`. Nearly every program only writes, so the stream module is not loaded for that:
 * the object turns into a real `Writable` the first time that it is asked for anything else.
 */
export function createOutput(fd: number): Writable {
  let real: Writable | undefined;
  const write = (chunk: string | Uint8Array): void => {
    try {
      system.write(fd, chunk);
    } catch (error) {
      if ((error as NodeError).code !== "EPIPE") throw error;
      // At once, since a program that writes in a loop would never reach the next tick.
      stream.emit("error", Object.assign(new Error("write EPIPE"), { errno: -32, code: "EPIPE", syscall: "write" }));
    }
  };
  // As in Node, the standard streams go on working when they have been destroyed or ended.
  const stayOpen = (error: Error | null, done: (error: Error | null) => void): void => {
    done(error);
    Reflect.get(stream, "_undestroy").call(stream);
  };
  const becomeWritable = (): Writable => {
    if (real) return real;
    const { Writable } = loadBuiltin<typeof import("node:stream")>("stream");
    real = Writable.prototype;
    Object.setPrototypeOf(shortcuts, real);
    const writeThrough = (chunk: Uint8Array, _encoding: string, callback: () => void): void => {
      write(chunk);
      callback();
    };
    Reflect.apply(Writable, stream, [{ write: writeThrough, autoDestroy: false, destroy: stayOpen }]);
    // Until the program listens for it, a closed pipe ends the process as it does any other.
    stream.on("newListener", (name) => name === "error" && system.handleSignal(SIGPIPE, "ignore"));
    return real;
  };
  const trigger = new Proxy(
    {},
    {
      get: (_target: object, key: PropertyKey, receiver: unknown): unknown =>
        Reflect.get(becomeWritable(), key, receiver),
      has: (_target: object, key: PropertyKey): boolean => key in becomeWritable(),
      getPrototypeOf: becomeWritable,
    },
  );
  const shortcuts = {
    __proto__: trigger,
    isTTY: undefined,
    columns: undefined,
    rows: undefined,
    write(...args: WriteArguments): boolean {
      const [chunk, second] = args;
      const isPlain =
        (typeof chunk === "string" || chunk instanceof Uint8Array) && args.length < 3 && typeof second !== "string";
      if (!isPlain || (real && (stream.writableCorked || !stream.writable)))
        return Reflect.apply(becomeWritable().write, stream, args);
      write(chunk);
      if (typeof second === "function") nextTick(second, null);
      return true;
    },
  };
  const stream = { __proto__: shortcuts, fd, _isStdio: true } as unknown as Writable;
  return stream;
}
