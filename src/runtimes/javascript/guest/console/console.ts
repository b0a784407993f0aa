import type { InspectOptions } from "node:util";
import { monotonicMs } from "../core/clock.ts";
import { invalidArgValue, nodeError } from "../core/errors.ts";
import { loadLazy } from "../core/lazy.ts";
import { type AnyFunction, validateInteger, validateObject } from "../core/validate.ts";
import { formatValues } from "../inspect/format.ts";
import { inspect } from "../inspect/inspect.ts";
import { validateArray } from "../util/validate.ts";

type Output = Pick<NodeJS.WriteStream, "write" | "isTTY" | "getColorDepth">;

interface Settings {
  /** Read at each call, so that a program can replace a stream or its `write`. */
  streams: { stdout: Output; stderr: Output };
  colorMode: boolean | "auto";
  groupIndentation: number;
  inspectOptions?: InspectOptions | undefined;
}

function formatDuration(ms: number): string {
  if (ms < 1000) return `${Number(ms.toFixed(3))}ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(3)}s`;
  const seconds = ((ms % 60_000) / 1000).toFixed(3).padStart(6, "0");
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 60) return `${minutes}:${seconds} (m:ss.mmm)`;
  return `${Math.floor(minutes / 60)}:${`${minutes % 60}`.padStart(2, "0")}:${seconds} (h:mm:ss.mmm)`;
}

/** Gives `target` the console's methods, which work unbound. */
export function installMethods(target: object, settings: Settings): void {
  const { streams, colorMode, inspectOptions } = settings;
  const self = target as Console;
  const counts = new Map<string, number>();
  const startTimes = new Map<string, number>();
  let indent = "";

  function optionsFor(stream: Output): InspectOptions | undefined {
    const colors = colorMode === "auto" ? stream.isTTY && (stream.getColorDepth?.() ?? 8) > 2 : colorMode;
    return colors ? { colors, ...inspectOptions } : inspectOptions;
  }

  function writeLine(stream: Output, text: string): void {
    stream.write(indent ? `${indent}${text.replaceAll("\n", `\n${indent}`)}\n` : `${text}\n`);
  }

  function print(stream: Output, values: unknown[]): void {
    const first = values[0];
    const isPlain = values.length === 1 && typeof first === "string";
    writeLine(stream, isPlain ? first : formatValues(values, optionsFor(stream)));
  }

  function logElapsed(method: string, label: string, extra: unknown[]): void {
    const start = startTimes.get(label);
    if (start === undefined) process.emitWarning(`No such label '${label}' for console.${method}()`);
    else self.log("%s: %s", label, formatDuration(monotonicMs() - start), ...extra);
  }

  function showCell(value: unknown): string {
    const isWide = typeof value === "object" && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);
    const depth = isWide && Object.keys(value).length > 2 ? -1 : 0;
    return inspect(value, { depth, maxArrayLength: 3, breakLength: Infinity, ...optionsFor(streams.stdout) });
  }

  const group = (...labels: unknown[]): void => {
    if (labels.length > 0) self.log(...labels);
    indent += " ".repeat(settings.groupIndentation);
  };

  Object.assign(target, {
    log: (...values: unknown[]): void => print(streams.stdout, values),
    warn: (...values: unknown[]): void => print(streams.stderr, values),
    dir(value: unknown, options?: InspectOptions): void {
      writeLine(streams.stdout, inspect(value, { customInspect: false, ...optionsFor(streams.stdout), ...options }));
    },
    time(label: unknown = "default"): void {
      if (startTimes.has(`${label}`)) process.emitWarning(`Label '${label}' already exists for console.time()`);
      else startTimes.set(`${label}`, monotonicMs());
    },
    timeEnd(label: unknown = "default"): void {
      logElapsed("timeEnd", `${label}`, []);
      startTimes.delete(`${label}`);
    },
    timeLog: (label: unknown = "default", ...extra: unknown[]): void => logElapsed("timeLog", `${label}`, extra),
    trace(...values: unknown[]): void {
      const trace = { name: "Trace", message: formatValues(values, optionsFor(streams.stderr)), stack: "" };
      Error.captureStackTrace(trace);
      self.error(trace.stack);
    },
    assert(condition: unknown, ...values: unknown[]): void {
      if (condition) return;
      self.warn(values.length > 0 ? `Assertion failed: ${values[0]}` : "Assertion failed", ...values.slice(1));
    },
    clear(): void {
      if (streams.stdout.isTTY && process.env.TERM !== "dumb") streams.stdout.write("\x1b[1;1H\x1b[0J");
    },
    count(label: unknown = "default"): void {
      const count = (counts.get(`${label}`) ?? 0) + 1;
      counts.set(`${label}`, count);
      self.log(`${label}: ${count}`);
    },
    countReset(label: unknown = "default"): void {
      if (!counts.delete(`${label}`)) process.emitWarning(`Count for '${label}' does not exist`);
    },
    group,
    groupEnd(): void {
      indent = indent.slice(settings.groupIndentation);
    },
    table(data: unknown, columns?: string[]): void {
      if (columns !== undefined) validateArray(columns, "properties");
      self.log(
        typeof data === "object" && data !== null
          ? loadLazy("console/table").renderTable(data, columns, showCell)
          : data,
      );
    },
    debug: (...values: unknown[]): void => print(streams.stdout, values),
    info: (...values: unknown[]): void => print(streams.stdout, values),
    dirxml: (...values: unknown[]): void => print(streams.stdout, values),
    error: (...values: unknown[]): void => print(streams.stderr, values),
    groupCollapsed: group,
  });
}

type ConsoleOptions = Partial<Settings["streams"] & Omit<Settings, "streams"> & Output & { ignoreErrors: boolean }>;

function checkedOutput(stream: Output | undefined, name: string, ignoreErrors: boolean): Output {
  if (typeof stream?.write !== "function") {
    throw nodeError(TypeError, "ERR_CONSOLE_WRITABLE_STREAM", `Console expects a writable stream instance for ${name}`);
  }
  if (!ignoreErrors) return stream;
  const emitter = stream as NodeJS.WriteStream;
  const absorb = (error?: Error | null): void => {
    if (error && emitter.listenerCount?.("error") === 0) emitter.once("error", (): void => {});
  };
  const write = (text: string): boolean => {
    try {
      return stream.write(text, absorb);
    } catch (error) {
      if (error instanceof RangeError && error.message.startsWith("Maximum call stack")) throw error;
      return false;
    }
  };
  return { write, isTTY: stream.isTTY, getColorDepth: (): number => stream.getColorDepth?.() ?? 8 };
}

const instances = new WeakMap<object, Record<string, AnyFunction>>();

/** Takes options, or `stdout, stderr, ignoreErrors`, with or without `new`. */
export function Console(this: object, first?: ConsoleOptions, errors?: Output, ignore?: boolean): object {
  const target: object = this instanceof Console ? this : Object.create(Console.prototype);
  const options = !first || first.write ? { stdout: first as Output, stderr: errors, ignoreErrors: ignore } : first;
  const { stdout, stderr = stdout, ignoreErrors = true } = options;
  const { colorMode = "auto", groupIndentation = 2, inspectOptions } = options as ConsoleOptions;
  const streams = {
    stdout: checkedOutput(stdout, "stdout", ignoreErrors),
    stderr: checkedOutput(stderr, "stderr", ignoreErrors),
  };
  if (colorMode !== "auto" && typeof colorMode !== "boolean") {
    throw invalidArgValue("colorMode", colorMode, "must be one of: 'auto', true, false");
  }
  validateInteger(groupIndentation, "groupIndentation", 0, 1000);
  if (inspectOptions !== undefined) validateObject(inspectOptions, "options.inspectOptions");
  installMethods(target, { streams, colorMode, groupIndentation, inspectOptions });
  // A subclass's own methods come first, and may call these through `super`.
  const own = { ...target } as Record<string, AnyFunction>;
  instances.set(target, own);
  for (const name of Object.keys(own)) {
    const inherited = Reflect.get(Object.getPrototypeOf(target), name);
    if (typeof inherited === "function" && inherited !== Reflect.get(Console.prototype, name))
      Reflect.set(target, name, inherited.bind(target));
    Console.prototype[name] ??= function (this: object, ...values: unknown[]): unknown {
      return instances.get(this)?.[name]?.(...values);
    };
  }
  Object.defineProperties(target, {
    _stdout: { value: stdout, writable: true, configurable: true },
    _stderr: { value: stderr, writable: true, configurable: true },
  });
  return target;
}
