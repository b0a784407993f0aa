// A client's side of the framing in RFC 6455, without extensions.

export const Opcode = { more: 0, text: 1, binary: 2, close: 8, ping: 9, pong: 10 } as const;

export interface Message {
  readonly opcode: number;
  readonly data: Uint8Array<ArrayBuffer>;
}

const FINAL = 0x80;
const MASKED = 0x80;
const RESERVED = 0x70;
/** In place of a length, these say that it follows in two bytes or in eight. */
const SHORT = 126;
const LONG = 127;
const LONGEST_HEADER = 10;
const MASK_BYTES = 4;

export function encodeFrame({ opcode, data }: Message): Uint8Array {
  const lengthBytes = data.length < SHORT ? 0 : data.length <= 0xffff ? 2 : 8;
  const frame = new Uint8Array(2 + lengthBytes + MASK_BYTES + data.length);
  const view = new DataView(frame.buffer);
  frame[0] = FINAL | opcode;
  frame[1] = MASKED | (lengthBytes === 0 ? data.length : lengthBytes === 2 ? SHORT : LONG);
  if (lengthBytes === 2) view.setUint16(2, data.length);
  if (lengthBytes === 8) view.setBigUint64(2, BigInt(data.length));
  // The mask guards proxies on the way. There are none, so it is zero and changes nothing.
  frame.set(data, frame.length - data.length);
  return frame;
}

function join(pieces: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(pieces.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

/** Reads a server's frames, in pieces of any size, and joins those of one message. */
export class FrameReader {
  #pieces: Uint8Array[] = [];
  #size = 0;
  /** Nothing can be read before there are so many bytes. */
  #needed = 2;
  #unfinished: { opcode: number; parts: Uint8Array[] } | undefined;

  /** Throws where the server breaks the protocol. */
  *push(bytes: Uint8Array): Generator<Message> {
    this.#pieces.push(bytes);
    this.#size += bytes.length;
    while (this.#size >= this.#needed) {
      const held = this.#pieces.length === 1 ? (this.#pieces[0] as Uint8Array) : join(this.#pieces);
      const padded = new Uint8Array(LONGEST_HEADER);
      padded.set(held.subarray(0, LONGEST_HEADER));
      const header = new DataView(padded.buffer);
      const [first = 0, code = 0] = padded;
      if (first & RESERVED || code & MASKED) throw new Error("a frame is masked, or uses an extension");
      const start = code === LONG ? 10 : code === SHORT ? 4 : 2;
      const length = code === LONG ? Number(header.getBigUint64(2)) : code === SHORT ? header.getUint16(2) : code;
      const end = held.length < start ? start : start + length;
      const isWhole = held.length >= end;
      this.#pieces = [isWhole ? held.subarray(end) : held];
      this.#size -= isWhole ? end : 0;
      this.#needed = isWhole ? 2 : end;
      const message = isWhole && this.#take(first & 0x0f, (first & FINAL) !== 0, held.slice(start, end));
      if (message) yield message;
    }
  }

  #take(opcode: number, isFinal: boolean, data: Uint8Array<ArrayBuffer>): Message | undefined {
    if (!Object.values<number>(Opcode).includes(opcode)) throw new Error(`a frame has the opcode ${opcode}`);
    if (opcode >= Opcode.close) {
      if (!isFinal || data.length >= SHORT) throw new Error("a control frame is split, or too long");
      return { opcode, data };
    }
    if ((opcode === Opcode.more) !== (this.#unfinished !== undefined))
      throw new Error("a message's frames are out of order");
    const message = this.#unfinished ?? { opcode, parts: [] };
    message.parts.push(data);
    this.#unfinished = isFinal ? undefined : message;
    return isFinal ? { opcode: message.opcode, data: join(message.parts) } : undefined;
  }
}
