import { invalidArgType, nodeError } from "../core/errors.ts";
import { type AnyFunction, validateFunction, validateString } from "../core/validate.ts";
import { formatValues } from "../inspect/format.ts";

const CUSTOM_PROMISIFY = Symbol.for("nodejs.util.promisify.custom");

export function promisify(original: unknown): AnyFunction {
  validateFunction(original, "original");
  const custom: unknown = Reflect.get(original, CUSTOM_PROMISIFY);
  const markFinal = (result: AnyFunction): AnyFunction =>
    Object.defineProperty(result, CUSTOM_PROMISIFY, { value: result, configurable: true });
  if (custom) {
    validateFunction(custom, "util.promisify.custom");
    return markFinal(custom);
  }
  function promised(this: unknown, ...args: unknown[]): Promise<unknown> {
    return new Promise((resolve: AnyFunction, reject: AnyFunction): void => {
      const settle = (error: unknown, value: unknown): unknown => (error ? reject(error) : resolve(value));
      (original as AnyFunction).call(this, ...args, settle);
    });
  }
  Object.setPrototypeOf(promised, Object.getPrototypeOf(original));
  return Object.defineProperties(markFinal(promised), Object.getOwnPropertyDescriptors(original));
}
promisify.custom = CUSTOM_PROMISIFY;

function falsyRejection(reason: unknown): Error {
  const error = nodeError(Error, "ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value");
  return Object.assign(error, { reason });
}

export function callbackify(original: (...args: unknown[]) => Promise<unknown>): AnyFunction {
  validateFunction(original, "original");
  function withCallback(this: unknown, ...args: unknown[]): void {
    const last = args.pop();
    validateFunction(last, "last argument");
    const callback = last.bind(this);
    original.apply(this, args).then(
      (value: unknown): void => process.nextTick(callback, null, value),
      (reason: unknown): void => process.nextTick(callback, reason || falsyRejection(reason)),
    );
  }
  return Object.defineProperties(withCallback, {
    ...Object.getOwnPropertyDescriptors(original),
    name: { value: `${original.name}Callbackified`, configurable: true },
    length: { value: original.length + 1, configurable: true },
  });
}

export function inherits(child: AnyFunction, parent: AnyFunction): void {
  if (child === undefined || child === null) throw invalidArgType("ctor", "of type function", child);
  if (parent === undefined || parent === null) throw invalidArgType("superCtor", "of type function", parent);
  if (parent.prototype === undefined) throw invalidArgType("superCtor.prototype", "of type object", undefined);
  Object.defineProperty(child, "super_", { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

const warnedCodes = new Set<string>();

export function deprecate(original: AnyFunction, message: string, code?: string): AnyFunction {
  if (code !== undefined) validateString(code, "code");
  let hasWarned = false;
  function deprecated(this: unknown, ...args: unknown[]): unknown {
    if (!hasWarned && !(code && warnedCodes.has(code))) process.emitWarning(message, "DeprecationWarning", code);
    hasWarned = true;
    if (code) warnedCodes.add(code);
    return new.target ? Reflect.construct(original, args, new.target) : original.apply(this, args);
  }
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.setPrototypeOf(deprecated, original);
}

export function debuglog(section: string, onReady?: (log: AnyFunction) => void): AnyFunction {
  const name = section.toUpperCase();
  let enabled: boolean | undefined;
  let isReady = false;
  const isEnabled = (): boolean => {
    const patterns = (process.env.NODE_DEBUG ?? "").replace(/[^\w,*]/g, "\\$&").replaceAll("*", ".*");
    enabled ??= new RegExp(`^(?:${patterns.replaceAll(",", "|")})$`, "i").test(name);
    return enabled;
  };
  const logger = (...values: unknown[]): void => {
    if (!isReady) {
      isReady = true;
      onReady?.(logger);
    }
    if (enabled ?? isEnabled()) process.stderr.write(`${name} ${process.pid}: ${formatValues(values)}\n`);
  };
  return Object.defineProperty(logger, "enabled", { get: isEnabled, enumerable: true, configurable: true });
}
