import { invalidArgValue, nodeError } from "../core/errors.ts";
import { validateFunction } from "../core/validate.ts";

type Output = Pick<NodeJS.WritableStream, "write"> | null | undefined;
type Done = (error?: Error | null) => void;

const CSI = "\x1b[";
const step = (count: number, back: string, forth: string): string =>
  count ? `${CSI}${Math.abs(count)}${count < 0 ? back : forth}` : "";

export const codes = {
  cursorTo: (x: number, y?: unknown): string =>
    typeof y === "number" ? `${CSI}${y + 1};${x + 1}H` : `${CSI}${x + 1}G`,
  moveCursor: (dx: number, dy: number): string => step(dx, "D", "C") + step(dy, "A", "B"),
  clearLine: (direction: number): string => `${CSI}${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`,
  clearScreenDown: (): string => `${CSI}0J`,
};

function send(output: Output, code: string, done?: Done): boolean {
  if (done !== undefined) validateFunction(done, "callback");
  if (output && code) return output.write(code, done);
  if (done) process.nextTick(done, null);
  return true;
}

export function cursorTo(output: Output, x?: number, y?: number | Done, done?: Done): boolean {
  if (typeof y === "function") return cursorTo(output, x, undefined, y);
  if (Number.isNaN(x)) throw invalidArgValue("x", x);
  if (Number.isNaN(y)) throw invalidArgValue("y", y);
  if (output && typeof x !== "number" && typeof y === "number") {
    throw nodeError(TypeError, "ERR_INVALID_CURSOR_POS", "Cannot set cursor row without setting its column");
  }
  return send(output, typeof x === "number" ? codes.cursorTo(x, y) : "", done);
}

export const moveCursor = (output: Output, dx: number, dy: number, done?: Done): boolean =>
  send(output, codes.moveCursor(dx, dy), done);

export const clearLine = (output: Output, direction: number, done?: Done): boolean =>
  send(output, codes.clearLine(direction), done);

export const clearScreenDown = (output: Output, done?: Done): boolean => send(output, codes.clearScreenDown(), done);
