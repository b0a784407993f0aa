// Lets the guest's library run on the host's engine, beside the Node that it is compared with. Import this first.
import { types } from "node:util";
import fc from "fast-check";
import { expect } from "vitest";
import createTextService from "../../src/runtimes/javascript/services/text.ts";
import createUrlService from "../../src/runtimes/javascript/services/url.ts";

export const context = { charge() {}, hold: () => () => {}, fillRandom() {}, now: () => 0 };
const services = {
  text: createTextService(context),
  url: createUrlService(context),
  process: { monotonicMs: () => 0 },
};

function classOf(value) {
  if (Array.isArray(value)) return "Array";
  if (typeof value === "function") return "Function";
  if (types.isNativeError(value)) return "Error";
  const isBuiltIn = ["isMap", "isSet", "isDate", "isRegExp", "isBoxedPrimitive", "isArrayBuffer", "isArrayBufferView"];
  return isBuiltIn.some((check) => types[check](value)) ? Object.prototype.toString.call(value).slice(8, -1) : "Object";
}

/** A test puts here, by name, the lazy files that it needs. */
export const lazyFiles = {};

globalThis.__natives = {
  classOf,
  load: (name) => lazyFiles[name] ?? process.getBuiltinModule(name),
  call(name, ...args) {
    const [service, method] = name.split(".");
    return services[service][method](...args);
  },
};

/** The library follows Node 20. Later versions changed messages and layouts, so they are no oracle. */
export const isOracle = process.version.startsWith("v20.");

function outcome(action) {
  try {
    return { value: action() };
  } catch (error) {
    return { name: error.name, code: error.code, message: error.message };
  }
}

/** Checks that `use` gives the same value or error with our module as with Node's, for seeded random arguments. */
export function agree(ours, real, arbitraries, use, numRuns = 400) {
  const property = fc.property(fc.tuple(...arbitraries), (args) => {
    expect(outcome(() => use(ours, ...args))).toEqual(outcome(() => use(real, ...args)));
  });
  fc.assert(property, { seed: 20, numRuns: numRuns * Number(process.env.FUZZ_SCALE ?? 1) });
}

/** Strings made of the given pieces. */
export const textOf = (pieces, maxLength = 12) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: "max" }).map((parts) => parts.join(""));
