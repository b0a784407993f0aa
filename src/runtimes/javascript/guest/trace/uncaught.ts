import { inspect } from "node:util";
import { system } from "../core/system.ts";
import { completeError, framesOf, trace } from "./stack.ts";

/** The report of an error that ends the process: its place, the line of source, and the error. */
export function describeUncaught(error: unknown): string {
  // The engine throws null when it has no memory for an error.
  if (error === null && system.wasRefusedMemory()) return "RangeError: Out of memory\n";
  try {
    if (typeof error !== "object" || error === null)
      return `Uncaught ${typeof error === "string" ? error : inspect(error)}\n`;
    completeError(error);
    const place = framesOf(error).find(({ source }) => source !== undefined);
    // `inspect` puts an error that has no frames in brackets.
    const shown = error instanceof Error ? inspect(error).replace(/^\[(.*?)\](?= \{\n| \{ |$)/s, "$1") : inspect(error);
    return `${place ? trace.excerpt(place) : ""}${shown}\n`;
  } catch {
    return system.wasRefusedMemory() ? "RangeError: Out of memory\n" : "Uncaught error, which cannot be shown\n";
  }
}
