import type { InspectOptions } from "node:util";
import { notProvided } from "../core/errors.ts";
import { defineLazyExports } from "../core/lazy.ts";
import { validateObject, validateString } from "../core/validate.ts";
import { formatValues } from "../inspect/format.ts";
import { inspect } from "../inspect/inspect.ts";
import { stripTerminalCodes } from "../inspect/width.ts";
import { isDeepStrictEqual } from "../util/deep-equal.ts";
import { callbackify, debuglog, deprecate, inherits, promisify } from "../util/functions.ts";
import { legacy } from "../util/legacy.ts";
import { styleText } from "../util/style-text.ts";
import { types } from "../util/types.ts";
import { validateSignal } from "../util/validate.ts";

const util = {
  ...legacy,
  callbackify,
  debug: debuglog,
  debuglog,
  deprecate,
  format: (...values: unknown[]): string => formatValues(values),
  formatWithOptions(options: InspectOptions, ...values: unknown[]): string {
    validateObject(options, "inspectOptions");
    return formatValues(values, options);
  },
  inherits,
  inspect,
  isDeepStrictEqual,
  promisify,
  styleText,
  stripVTControlCharacters(text: unknown): string {
    validateString(text, "str");
    return stripTerminalCodes(text);
  },
  toUSVString: (text: unknown): string => `${text}`.toWellFormed(),
  async aborted(signal: AbortSignal, resource: unknown): Promise<unknown> {
    validateSignal(signal ?? null, "signal");
    if (typeof resource !== "function" && !Array.isArray(resource)) validateObject(resource, "resource");
    if (signal.aborted) return undefined;
    return new Promise((resolve: EventListener): void => signal.addEventListener("abort", resolve, { once: true }));
  },
  transferableAbortSignal(): never {
    throw notProvided("util.transferableAbortSignal");
  },
  transferableAbortController(): never {
    throw notProvided("util.transferableAbortController");
  },
  types,
};

defineLazyExports(util, "util/system-errors", ["getSystemErrorMap", "getSystemErrorName"]);
defineLazyExports(util, "util/parse-args", ["parseArgs"]);
defineLazyExports(util, "util/parse-env", ["parseEnv"]);
defineLazyExports(util, "util/mime", ["MIMEType", "MIMEParams"]);
defineLazyExports(util, "web/text-codecs", ["TextDecoder", "TextEncoder"]);

export default util;
