import { isError } from "../util/types.ts";
import { type Identity, title } from "./names.ts";
import type { Printer } from "./options.ts";

const FRAME = "\n    at";

const stackOf = (error: Error): string => (error.stack ? String(error.stack) : Error.prototype.toString.call(error));

/** A subclass that sets no `name` has "Error" in its stack; show the class instead. */
function withClassName(stack: string, name: string, identity: Identity): string {
  const isPlainHeader = name.endsWith("Error") && stack.startsWith(name) && /^[:\n]?$/.test(stack.charAt(name.length));
  if (!isPlainHeader && identity.className !== null) return stack;
  const written = identity.className === null ? (/^\w*Error\b/.exec(stack)?.[0] ?? name) : name;
  const shown = title(identity, written);
  return stack.replace(written, (): string => (shown.includes(written) ? shown : `${shown} [${written}]`));
}

function withoutCauseFrames(printer: Printer, frames: string[], cause: unknown): string[] {
  if (!isError(cause)) return frames;
  const causeStack = stackOf(cause);
  const causeFrames = causeStack.includes(FRAME) ? causeStack.slice(causeStack.indexOf(FRAME) + 1).split("\n") : [];
  for (const [start, frame] of frames.entries()) {
    const match = causeFrames.indexOf(frame);
    let shared = 0;
    while (match >= 0 && start + shared < frames.length && frames[start + shared] === causeFrames[match + shared]) {
      shared++;
    }
    if (shared <= 3) continue;
    const note = printer.stylize(`    ... ${shared - 2} lines matching cause stack trace ...`, "undefined");
    return frames.toSpliced(start + 1, shared - 2, note);
  }
  return frames;
}

/** Of an error's keys, those that add something to its stack. */
export function errorKeys(printer: Printer, error: Error, keys: PropertyKey[]): PropertyKey[] {
  const stack = stackOf(error);
  const isRepeated = (key: PropertyKey): boolean =>
    (key === "name" || key === "message" || key === "stack") && stack.includes(error[key] as string);
  const shown = keys.filter((key: PropertyKey): boolean => printer.options.showHidden || !isRepeated(key));
  if ("cause" in error && !shown.includes("cause")) shown.push("cause");
  if (Array.isArray((error as AggregateError).errors) && !shown.includes("errors")) shown.push("errors");
  return shown;
}

export function errorText(printer: Printer, error: Error, identity: Identity): string {
  const stack = withClassName(stackOf(error), String(error.name ?? identity.className ?? "Error"), identity);
  const messageAt = error.message ? stack.indexOf(error.message) : -1;
  const framesAt = stack.indexOf(FRAME, messageAt > 0 ? messageAt + error.message.length : 0);
  let text = `[${stack}]`;
  if (framesAt >= 0) {
    const frames = withoutCauseFrames(printer, stack.slice(framesAt + 1).split("\n"), error.cause);
    text = [stack.slice(0, framesAt), ...frames].join("\n");
  }
  return printer.indent > 0 ? text.replaceAll("\n", `\n${" ".repeat(printer.indent)}`) : text;
}
