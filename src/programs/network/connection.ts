import type { MessageReader, Part } from "../../http/message.ts";
import type { OpenFile, Process, Task } from "../../worker/syscalls.ts";

const READ_BYTES = 65_536;
const UNITS_PER_PART = 5000;

/** The next part of a message. Undefined if the connection ends between two. */
export function* nextPart(process: Process, file: OpenFile, reader: MessageReader): Task<Part | undefined> {
  for (let isOver = false; ; ) {
    const part = reader.next();
    if (process.spend(UNITS_PER_PART + (part && "data" in part ? part.data.length : 0))) yield;
    if (part || isOver) return part;
    const buffer = new Uint8Array(READ_BYTES);
    const count = yield* file.read(buffer, null);
    reader.push(count < READ_BYTES ? buffer.slice(0, count) : buffer);
    isOver = count === 0;
  }
}
