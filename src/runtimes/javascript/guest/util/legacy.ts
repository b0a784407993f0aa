import { formatValues } from "../inspect/format.ts";
import { isError, isObjectLike, types } from "./types.ts";

/** The deprecated helpers that Node 20 still has. */
export const legacy = {
  _extend: (target: object, source: unknown): object =>
    typeof source === "object" ? Object.assign(target, source) : target,
  isArray: Array.isArray,
  isBoolean: (value: unknown): boolean => typeof value === "boolean",
  isBuffer: (value: unknown): boolean => Buffer.isBuffer(value),
  isNull: (value: unknown): boolean => value === null,
  isNullOrUndefined: (value: unknown): boolean => value === null || value === undefined,
  isNumber: (value: unknown): boolean => typeof value === "number",
  isString: (value: unknown): boolean => typeof value === "string",
  isSymbol: (value: unknown): boolean => typeof value === "symbol",
  isUndefined: (value: unknown): boolean => value === undefined,
  isRegExp: types.isRegExp,
  isObject: (value: unknown): boolean => typeof value === "object" && value !== null,
  isDate: types.isDate,
  isError,
  isFunction: (value: unknown): boolean => typeof value === "function",
  isPrimitive: (value: unknown): boolean => !isObjectLike(value),
  log(...values: unknown[]): void {
    const [, day, month, , time] = new Date().toUTCString().split(" ");
    console.log(`${Number(day)} ${month} ${time} - ${formatValues(values)}`);
  },
};
