import type { FileAnswer } from "./protocol.ts";

// How an answer reaches a thread that is blocked: a kind and a length, and then the bytes themselves or JSON.

const HEADER_BYTES = 8;
/** Holds the listing of a folder of about 80,000 names. */
const MAX_BYTES = 4 * 2 ** 20;
const Kind = { none: 0, json: 1, bytes: 2 } as const;

export const createAnswerBuffer = (): SharedArrayBuffer => new SharedArrayBuffer(HEADER_BYTES + MAX_BYTES);

export function putAnswer(buffer: SharedArrayBuffer, answer: FileAnswer): void {
  const raw = "value" in answer && answer.value instanceof Uint8Array ? answer.value : undefined;
  const bytes = raw ?? new TextEncoder().encode(JSON.stringify(answer));
  if (bytes.length > MAX_BYTES) {
    putAnswer(buffer, { code: "EIO" });
    return;
  }
  const header = new Int32Array(buffer, 0, 2);
  new Uint8Array(buffer).set(bytes, HEADER_BYTES);
  header[1] = bytes.length;
  Atomics.store(header, 0, raw ? Kind.bytes : Kind.json);
  Atomics.notify(header, 0);
}

/** Blocks until there is one. */
export function takeAnswer(buffer: SharedArrayBuffer): FileAnswer {
  const header = new Int32Array(buffer, 0, 2);
  while (Atomics.load(header, 0) === Kind.none) Atomics.wait(header, 0, Kind.none);
  const bytes = new Uint8Array(buffer, HEADER_BYTES, header[1]).slice();
  return Atomics.exchange(header, 0, Kind.none) === Kind.bytes
    ? { value: bytes }
    : JSON.parse(new TextDecoder().decode(bytes));
}
