import type { ServiceContext } from "../service.ts";

/** Checks that a guest passed a string, and bills the work of reading it. */
export function billedText(context: ServiceContext, value: unknown): string {
  if (typeof value !== "string") throw new TypeError("Expected a string");
  context.charge(value.length + 1);
  return value;
}

/** Checks that a guest passed bytes, and bills the work of reading them. */
export function billedBytes(context: ServiceContext, value: unknown): Uint8Array {
  if (!(value instanceof Uint8Array)) throw new TypeError("Expected bytes");
  context.charge(value.length + 1);
  return value;
}
