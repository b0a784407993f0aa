import { Op, readInstruction } from "./instructions.ts";
import { Reader } from "./reader.ts";
import { EMPTY_BLOCK } from "./types.ts";
import type { Writer } from "./writer.ts";

// In a loop of a few instructions, testing the fuel can take longer than the work, and it keeps the browser from
// unrolling the loop itself. So such a loop gets several copies of its body behind one test:
//
//   block $done
//     loop $head
//       burn for all the copies
//       block $next  BODY  br $done  end     A jump to the head goes on with the next copy.
//       ...
//       BODY
//     end
//   end

export const COPIES = 4;
const MAX_BODY_BYTES = 120;
const PLAIN_CONTROL = new Set<number>([Op.unreachable, Op.else, Op.return, Op.drop, Op.select]);

/** A loop's body, cut at the depth of each jump that leaves the loop. */
export interface SmallLoop {
  readonly pieces: readonly { readonly code: Uint8Array; readonly depth?: number }[];
  /** Where its `end` is. */
  readonly endAt: number;
}

/** The loop that begins at `at`, if it is small, has no values, and holds only plain instructions, blocks and jumps. */
export function smallLoopAt(body: Uint8Array, at: number): SmallLoop | undefined {
  if (body[at + 1] !== EMPTY_BLOCK) return undefined;
  const reader = new Reader(body);
  const pieces: SmallLoop["pieces"][number][] = [];
  let from = at + 2;
  let nesting = 0;
  reader.position = from;
  while (reader.position <= at + MAX_BODY_BYTES) {
    const start = reader.position;
    const op = readInstruction(reader);
    if (op === Op.block || op === Op.if) nesting++;
    else if (op === Op.end) {
      if (nesting-- === 0) return { pieces: [...pieces, { code: body.subarray(from, start) }], endAt: start };
    } else if (op === Op.br || op === Op.brIf) {
      const depth = new Reader(body.subarray(start + 1)).unsigned();
      if (depth <= nesting) continue;
      pieces.push({ code: body.subarray(from, start + 1), depth });
      from = reader.position;
    } else if (op === Op.globalGet || op === Op.globalSet || (op < Op.localGet && !PLAIN_CONTROL.has(op))) break;
  }
  return undefined;
}

function writeBody(code: Writer, { pieces }: SmallLoop, addedBlocks: number): void {
  for (const piece of pieces) {
    code.bytes(piece.code);
    if (piece.depth !== undefined) code.unsigned(piece.depth + addedBlocks);
  }
}

/** Writes all of it but the `end` of the outer block, for which the loop's own serves. */
export function writeUnrolled(code: Writer, loop: SmallLoop, writeBurn: () => void): void {
  code.bytes([Op.block, EMPTY_BLOCK, Op.loop, EMPTY_BLOCK]);
  writeBurn();
  for (let copy = 1; copy < COPIES; copy++) {
    code.bytes([Op.block, EMPTY_BLOCK]);
    writeBody(code, loop, 2);
    code.bytes([Op.br, 2, Op.end]);
  }
  writeBody(code, loop, 1);
  code.byte(Op.end);
}
