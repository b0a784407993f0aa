// An asynchronous call does its work at once, and only its answer waits for the event loop.
import { asBytes, bufferClass, inEncoding } from "../core/bytes.ts";
import { queueIo, whenReadable } from "../core/event-loop.ts";
import { loadLazy } from "../core/lazy.ts";
import { type AnyFunction, validateFunction } from "../core/validate.ts";
import { throwIfAborted, toData, toFd, toOptions, toPath, toWindow } from "./arguments.ts";
import { appendFileSync, closeSync, openSync, readFileSync, readSync, writeFileSync } from "./contents.ts";
import { existsSync } from "./metadata.ts";
import { codeOf, host } from "./system.ts";

export type SyncCall = (...args: never[]) => unknown;

const PROMISIFIED = Symbol.for("nodejs.util.promisify.custom");
const CHUNK_BYTES = 65536;
/** Node opens, measures, reads and closes in separate turns, so timers and immediates come first. */
const READ_FILE_TURNS = 4;
const WRITE_FILE_TURNS = 3;
/** Node looks at a write's signal once for each piece of this size. */
const ABORTABLE_PIECE_BYTES = 512 * 1024;

function afterTurns(turns: number, run: () => void): void {
  queueIo(turns > 1 ? (): void => afterTurns(turns - 1, run) : run);
}

/** A mistake in the arguments is thrown. Any other failure goes to the callback. */
function answer(callback: AnyFunction, work: () => unknown[], turns = 1): void {
  try {
    const results = work();
    afterTurns(turns, (): unknown => callback(null, ...results));
  } catch (error) {
    if (/^ERR_((FS_)?INVALID_|OUT_OF_RANGE)/.test(codeOf(error) ?? "")) throw error;
    // In Node these errors are made outside JavaScript, and so print without frames.
    if (error instanceof Error && "errno" in error) error.stack = `${error.name}: ${error.message}`;
    queueIo((): unknown => callback(error));
  }
}

function takeCallback(args: unknown[], required: number): AnyFunction {
  while (args.length > required && args.at(-1) === undefined) args.pop();
  const callback = args.length > required ? args.pop() : undefined;
  validateFunction(callback, "cb");
  return callback;
}

export function withCallback(name: string, sync: SyncCall): AnyFunction {
  return {
    [name](...args: unknown[]): void {
      const callback = takeCallback(args, 1);
      answer(callback, (): unknown[] => {
        const result = (sync as AnyFunction)(...args);
        return result === undefined ? [] : [result];
      });
    },
  }[name] as AnyFunction;
}

/** Makes `util.promisify` give both results of a transfer, by name. */
function withNamedResults(transfer: AnyFunction, countName: string, dataName: string): AnyFunction {
  const value = (...args: unknown[]): Promise<object> =>
    new Promise((resolve, reject): void => {
      transfer(...args, (error: unknown, count: number, data: unknown): void =>
        error ? reject(error) : resolve({ [countName]: count, [dataName]: data }),
      );
    });
  return Object.defineProperty(transfer, PROMISIFIED, { value, configurable: true });
}

/** Waits in the event loop, not in the call, when a read of live input would block. */
function whenReady(fd: number, run: () => void): void {
  if (host.readable(fd)) run();
  else whenReadable(fd, (): void => whenReady(fd, run));
}

export function transferWithCallback(sync: SyncCall, countName: string, dataName: string): AnyFunction {
  const transfer = (...args: unknown[]): void => {
    const callback = takeCallback(args, 2);
    const run = (): void => answer(callback, (): unknown[] => [(sync as AnyFunction)(...args), args[1]]);
    if (countName === "bytesRead") whenReady(toFd(args[0]), run);
    else run();
  };
  return withNamedResults(transfer, countName, dataName);
}

function readInto(...args: unknown[]): void {
  const callback = takeCallback(args, 1);
  const [fd, second, ...range] = args;
  const hasOnlyOptions = range.length === 0 && !ArrayBuffer.isView(second);
  const given = hasOnlyOptions ? (second as { buffer?: unknown })?.buffer : second;
  const buffer = hasOnlyOptions && given === undefined ? bufferClass().alloc(16384) : given;
  toWindow(buffer, 0, 0);
  const [offset, length, position] = hasOnlyOptions ? [second] : range;
  whenReady(toFd(fd), (): void =>
    answer(callback, (): unknown[] => [readSync(fd, buffer, offset, length, position), buffer]),
  );
}

export const read = withNamedResults(readInto, "bytesRead", "buffer");

function readPipe(fd: number, done: (error: unknown, bytes?: Uint8Array) => void, chunks: Uint8Array[] = []): void {
  read(fd, new Uint8Array(CHUNK_BYTES), (error: unknown, count: number, chunk: Uint8Array): void => {
    if (error || count === 0) done(error, bufferClass().concat(chunks));
    else readPipe(fd, done, chunks.concat(chunk.slice(0, count)));
  });
}

function isPipe(file: unknown): boolean {
  const target = typeof file === "number" ? toFd(file) : toPath(file);
  try {
    return host.stat(target, true)[0] === "pipe";
  } catch {
    return false;
  }
}

export function readFile(...args: unknown[]): void {
  const callback = takeCallback(args, 1);
  const [file, options] = [args[0], toOptions(args[1])];
  const finish = (...results: unknown[]): void => {
    if (options.signal?.aborted) answer(callback, (): unknown[] => [throwIfAborted(options.signal)]);
    else callback(...results);
  };
  if (!isPipe(file)) {
    answer(finish, (): unknown[] => [readFileSync(file, options)], READ_FILE_TURNS);
    return;
  }
  const fd = typeof file === "number" ? file : openSync(file);
  readPipe(fd, (error, bytes): void => {
    if (fd !== file) closeSync(fd);
    if (error) finish(error);
    else finish(null, inEncoding(bytes as Uint8Array, options.encoding));
  });
}

/** Opens the file now and writes a piece in each later turn, so that the signal has the time to stop it. */
function writeAbortably([file, data, given]: unknown[], defaultFlag: string, callback: AnyFunction): void {
  const { encoding, mode, flag, signal } = toOptions(given);
  const payload = toData(data, encoding);
  const bytes = asBytes(typeof payload === "string" ? bufferClass().from(payload) : payload);
  const writeFrom = (fd: number, start: number): void => {
    const end = start + ABORTABLE_PIECE_BYTES;
    const write = (): unknown[] => {
      throwIfAborted(signal);
      return [writeFileSync(fd, bytes.subarray(start, end))];
    };
    const proceed = (error: unknown): void => {
      const isOver = error || end >= bytes.length;
      if (isOver && fd !== file) closeSync(fd);
      if (isOver) callback(error);
      else writeFrom(fd, end);
    };
    answer(proceed, write);
  };
  const open = (): unknown[] => {
    throwIfAborted(signal);
    return [typeof file === "number" ? toFd(file) : openSync(file, flag || defaultFlag, mode)];
  };
  answer((error, fd): unknown => (error ? callback(error) : writeFrom(fd as number, 0)), open);
}

function writeWhole(sync: typeof writeFileSync, defaultFlag: string, args: unknown[]): void {
  const callback = takeCallback(args, 2);
  const write = (): unknown[] => {
    sync(args[0], args[1], args[2]);
    return [];
  };
  if (toOptions(args[2]).signal) writeAbortably(args, defaultFlag, callback);
  else answer(callback, write, WRITE_FILE_TURNS);
}

export const writeFile = (...args: unknown[]): void => writeWhole(writeFileSync, "w", args);
export const appendFile = (...args: unknown[]): void => writeWhole(appendFileSync, "a", args);

function throwError(error: unknown): void {
  if (error) throw error;
}

export const close = (fd: unknown, callback: unknown = throwError): unknown =>
  withCallback("close", closeSync)(fd, callback);

export function exists(path: unknown, callback: unknown): void {
  validateFunction(callback, "cb");
  const found = existsSync(path);
  queueIo((): unknown => callback(found));
}
Object.defineProperty(exists, PROMISIFIED, {
  value: { exists: (path: unknown): Promise<boolean> => new Promise((resolve): void => exists(path, resolve)) }.exists,
  configurable: true,
});

export function cp(...args: unknown[]): void {
  const callback = takeCallback(args, 2);
  loadLazy("fs/trees")
    .cp(args[0], args[1], args[2])
    .then(
      (): void => queueIo((): unknown => callback(null)),
      (error): void => queueIo((): unknown => callback(error)),
    );
}
