import type { Task } from "../../../worker/syscalls.ts";
import type { Input } from "../../archive/streams.ts";
import { decode, encode } from "../../kit/text.ts";
import { fatal } from "../failures.ts";
import type { Session } from "../session.ts";

const LENGTH_DIGITS = 4;

export const FLUSH = "0000";

export const packet = (line: string): string =>
  (encode(line).length + LENGTH_DIGITS).toString(16).padStart(LENGTH_DIGITS, "0") + line;

/** The next packet of git's protocol: no bytes for a flush, and undefined at the end. */
export function* readPacket(input: Input): Task<Uint8Array | undefined> {
  const digits = decode(yield* input.exactly(LENGTH_DIGITS));
  if (!digits) return undefined;
  const length = digits === FLUSH ? 0 : Number.parseInt(digits, 16) - LENGTH_DIGITS;
  if (!/^[\da-f]{4}$/i.test(digits) || length < 0) throw fatal("protocol error: bad line length");
  const bytes = yield* input.exactly(length);
  if (bytes.length < length) throw fatal("the remote end hung up unexpectedly");
  if (decode(bytes.subarray(0, 4)) === "ERR ") throw fatal(`remote error: ${decode(bytes.subarray(4)).trim()}`);
  return bytes;
}

/** The lines up to the next flush. */
export function* readPacketLines(git: Session, input: Input): Task<string[]> {
  const lines: string[] = [];
  for (let bytes = yield* readPacket(input); bytes?.length; bytes = yield* readPacket(input)) {
    git.hold(200 + 2 * bytes.length);
    lines.push(decode(bytes).replace(/\n$/, ""));
    yield* git.work(2000 + bytes.length);
  }
  return lines;
}

/** Passes on the data of a side-band stream, shows its messages, and returns the plain lines among them. */
export function* readBands(git: Session, input: Input, take: (bytes: Uint8Array) => Task<void>): Task<string[]> {
  const lines: string[] = [];
  for (let bytes = yield* readPacket(input); bytes; bytes = yield* readPacket(input)) {
    const [band = 0, rest] = [bytes[0], bytes.subarray(1)];
    yield* git.work(2000 + bytes.length);
    if (band === 1) yield* take(rest);
    if (band === 2) for (const line of decode(rest).match(/[^\r\n]+/g) ?? []) yield* git.warn(`remote: ${line}`);
    if (band === 3) throw fatal(`remote error: ${decode(rest).trim()}`);
    if (band > 3 && lines.push(decode(bytes).trim())) git.hold(200 + 2 * bytes.length);
  }
  return lines;
}
