import { Duplex, type DuplexOptions, finished, Readable, Writable } from "node:stream";
import { AbortError, invalidArgType } from "../core/errors.ts";

type Done = (error?: Error | null) => void;
type Hooks = Pick<DuplexOptions, "read" | "write" | "final"> & { abandon(error: Error | null): Promise<unknown> };

const asAbort = (error: NodeJS.ErrnoException): Error =>
  error.code === "ERR_STREAM_PREMATURE_CLOSE" ? new AbortError(error) : error;

export function readableToWeb(source: Readable, options: { strategy?: QueuingStrategy } = {}): ReadableStream {
  if (typeof source?.read !== "function") throw invalidArgType("streamReadable", "an stream.Readable", source);
  let isCancelled = false;
  const underlying: UnderlyingDefaultSource = {
    start(controller: ReadableStreamDefaultController): void {
      source.pause();
      finished(source, { writable: false }, (error?: Error | null): void => {
        if (error) controller.error(asAbort(error));
        else if (!isCancelled) controller.close();
      });
      source.on("data", (chunk: unknown): void => {
        if (isCancelled) return;
        controller.enqueue(Buffer.isBuffer(chunk) && !source.readableObjectMode ? new Uint8Array(chunk) : chunk);
        if ((controller.desiredSize ?? 0) <= 0) source.pause();
      });
    },
    pull(): void {
      source.resume();
    },
    cancel(reason?: Error): void {
      isCancelled = true;
      source.destroy(reason);
    },
  };
  return new ReadableStream(underlying, options.strategy ?? { highWaterMark: source.readableHighWaterMark });
}

export function writableToWeb(target: Writable): WritableStream {
  if (typeof target?.write !== "function") throw invalidArgType("streamWritable", "an stream.Writable", target);
  const ended = Promise.withResolvers<void>();
  let drained: (() => void) | undefined;
  const underlying: UnderlyingSink = {
    start(controller: WritableStreamDefaultController): void {
      target.on("drain", (): void => drained?.());
      finished(target, { readable: false }, (error?: Error | null): void => {
        if (error) ended.reject(asAbort(error));
        else ended.resolve();
      });
      ended.promise.catch((error: Error): void => controller.error(error));
    },
    write(chunk: unknown): Promise<void> | undefined {
      if (target.write(chunk)) return undefined;
      const room = Promise.withResolvers<void>();
      drained = room.resolve;
      return Promise.race([room.promise, ended.promise]);
    },
    close(): Promise<void> {
      target.end();
      return ended.promise;
    },
    abort(reason?: Error): void {
      target.destroy(reason);
    },
  };
  return new WritableStream(underlying, { highWaterMark: target.writableHighWaterMark });
}

export function duplexToWeb(duplex: Duplex): ReadableWritablePair {
  return { writable: writableToWeb(duplex), readable: readableToWeb(duplex) };
}

function readingHooks(source: unknown): Hooks {
  if (!(source instanceof ReadableStream))
    throw invalidArgType("readableStream", "an instance of ReadableStream", source);
  const reader = source.getReader();
  return {
    read(this: Readable): void {
      reader.read().then(
        ({ done, value }: ReadableStreamReadResult<unknown>): unknown => this.push(done ? null : value),
        (error: Error): unknown => this.destroy(error),
      );
    },
    abandon: (error: Error | null): Promise<void> => reader.cancel(error),
  };
}

function writingHooks(target: unknown): Hooks {
  if (!(target instanceof WritableStream))
    throw invalidArgType("writableStream", "an instance of WritableStream", target);
  const writer = target.getWriter();
  return {
    write(chunk: unknown, _encoding: string, done: Done): void {
      writer.write(chunk).then((): void => done(), done);
    },
    final(done: Done): void {
      writer.close().then((): void => done(), done);
    },
    abandon: (error: Error | null): Promise<void> => (error ? writer.abort(error) : writer.close()),
  };
}

function withHooks(options: object | undefined, ...sides: Hooks[]): object {
  function destroy(error: Error | null, done: Done): void {
    const abandoned = sides.map((side: Hooks): Promise<unknown> => side.abandon(error));
    Promise.allSettled(abandoned).then((): void => process.nextTick(done, error));
  }
  return Object.assign({}, options, ...sides, { destroy });
}

export const readableFromWeb = (source: unknown, options?: object): Readable =>
  new Readable(withHooks(options, readingHooks(source)));

export const writableFromWeb = (target: unknown, options?: object): Writable =>
  new Writable(withHooks(options, writingHooks(target)));

export const duplexFromWeb = (pair: ReadableWritablePair, options?: object): Duplex =>
  new Duplex(withHooks({ allowHalfOpen: false, ...options }, readingHooks(pair.readable), writingHooks(pair.writable)));
