import type { Frame, TraceService } from "../../services/trace.ts";
import { toStringWithCode } from "../core/errors.ts";
import { service } from "../core/host.ts";
import { loadLazy } from "../core/lazy.ts";
import { natives } from "../core/natives.ts";
import { callAsProgram } from "../core/originals.ts";

/** What is known of where an error was made. The text is built only if `stack` is read. */
export interface Trace {
  /** The engine's own listing. */
  readonly listing: string;
  readonly limit: number;
  /** From `captureStackTrace`: the frames up to and including this function's are left out. */
  readonly after: string | undefined;
}

export const trace = service<TraceService>("trace");
const traces = new WeakMap<object, Trace>();

const { defineProperty, getPrototypeOf, setPrototypeOf } = Object;
const errorToString = Error.prototype.toString;
const BuiltInError = Error;

/** A `vm` context has errors of its own, and its own settings on `Error`. */
type Realm = Pick<typeof globalThis, "Error" | "RangeError" | "TypeError" | "SyntaxError">;
const realms = new WeakMap<object, Realm>();

function realmOf(error: object): Realm {
  for (let prototype = getPrototypeOf(error); prototype; prototype = getPrototypeOf(prototype)) {
    const realm = realms.get(prototype);
    if (realm) return realm;
  }
  return realms.get(Object.prototype) as Realm;
}

function constructorNames(error: object): string[] {
  const names: string[] = [];
  for (let prototype = getPrototypeOf(error); prototype; prototype = getPrototypeOf(prototype)) {
    const name = Object.hasOwn(prototype, "constructor") && prototype.constructor?.name;
    if (typeof name === "string") names.push(name);
  }
  return names;
}

/** The frames of the user's code, innermost first. */
export function framesOf(error: object): Frame[] {
  const known = traces.get(error);
  return known ? trace.frames(known.listing, known.limit, known.after, constructorNames(error)) : [];
}

export function describeFrame({ name, file, line, column }: Frame): string {
  const place = file === undefined ? "<anonymous>" : `${file}:${line}:${column}`;
  return name ? `${name} (${place})` : place;
}

function format(error: object, frames: Frame[]): unknown {
  const prepareStackTrace = realmOf(error).Error.prepareStackTrace ?? BuiltInError.prepareStackTrace;
  if (typeof prepareStackTrace === "function") {
    const { CallSite } = loadLazy("trace/call-site");
    return prepareStackTrace(error as Error, frames.map((frame) => new CallSite(frame)) as never);
  }
  const header = error.toString === toStringWithCode ? error.toString() : errorToString.call(error);
  return header + frames.map((frame) => `\n    at ${describeFrame(frame)}`).join("");
}

function attach(target: object, listing: string, after?: string): void {
  const { stackTraceLimit } = realmOf(target).Error;
  const limit = typeof stackTraceLimit === "number" ? stackTraceLimit : 0;
  traces.set(target, { listing, limit, after });
  let stack: unknown;
  let isSettled = false;
  const set = (value: unknown): void => {
    isSettled = true;
    stack = value;
  };
  // As in V8, the first line is that of the error as it is when `stack` is first read.
  function get(this: object): unknown {
    if (!isSettled) {
      isSettled = true;
      stack = format(this, trace.frames(listing, limit, after, constructorNames(this)));
    }
    return stack;
  }
  defineProperty(target, "stack", { get, set, enumerable: false, configurable: true });
}

/** Called for each new error, once the engine has listed its frames. Gives it the shape and wording of V8's. */
export function errorMade(error: Error, isFromEngine: boolean): void {
  const listing = String(error.stack ?? "");
  if (isFromEngine) {
    const reworded = trace.reword(error.name, error.message, listing);
    if (reworded) error.message = reworded.message;
    if (reworded?.name) setPrototypeOf(error, realmOf(error)[reworded.name].prototype);
    for (const name of ["fileName", "lineNumber", "columnNumber"]) Reflect.deleteProperty(error, name);
  }
  attach(error, listing);
}

/** An error from linking modules never passes through the interpreter, which is where the engine lists frames. */
export function completeError(error: object): void {
  if (natives.classOf(error) === "Error" && !traces.has(error)) errorMade(error as Error, true);
}

function withJsonWording(parseJson: JSON["parse"]): JSON["parse"] {
  // A method, so that it is no constructor.
  return {
    parse(text: unknown, reviver?: Parameters<typeof parseJson>[1]): unknown {
      const source = `${text}`;
      try {
        // A reviver may remove a property, and the walk must then find what the program has put on the prototype.
        return reviver ? callAsProgram(parseJson, source, reviver) : parseJson(source);
      } catch (error) {
        if (error instanceof realmOf(Object(error)).SyntaxError)
          error.message = trace.describeJsonFault(source) ?? error.message;
        throw error;
      }
    },
  }.parse;
}

function captureStackTrace(target: object, above?: { name: string }): void {
  const listing = traces.get(new BuiltInError())?.listing ?? "";
  attach(target, listing, typeof above === "function" ? (above as { name: string }).name : undefined);
}

export function installTraces(global: typeof globalThis): void {
  const { Error: RealmError } = global;
  realms.set(global.Object.prototype, {
    Error: RealmError,
    RangeError: global.RangeError,
    TypeError: global.TypeError,
    SyntaxError: global.SyntaxError,
  });
  defineProperty(RealmError, "captureStackTrace", { value: captureStackTrace, writable: true, configurable: true });
  RealmError.stackTraceLimit = 10;
  global.JSON.parse = withJsonWording(global.JSON.parse);
}
