import { EMPTY_CONTENT, joinBytes, writeContent } from "../../../fs/content.ts";
import { BASE_85, base85Lines } from "../../../fs/review/base85.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { refusal } from "../failures.ts";
import type { Session } from "../session.ts";
import { Codec } from "../store/codec.ts";
import { applyDelta } from "../store/pack.ts";
import type { Print } from "./patch.ts";

/** One direction of a binary patch: the new bytes, or a delta from the old ones, deflated. */
export interface BinaryHunk {
  readonly isDelta: boolean;
  readonly size: number;
  readonly lines: readonly string[];
}

export function* printLiteral(git: Session, bytes: Uint8Array, print: Print): Task<void> {
  yield* print(`literal ${bytes.length}`);
  for (const line of base85Lines(joinBytes(yield* new Codec(git).deflate([bytes])))) yield* print(line);
  yield* print("");
}

/** A line starts with its number of bytes: A to Z for 1 to 26, and a to z for 27 to 52. */
function decodeLine(line: string): Uint8Array {
  const count = line.charCodeAt(0) - (line < "a" ? 64 : 70);
  const digits = Array.from(line.slice(1).trimEnd(), (digit) => BASE_85.indexOf(digit));
  if (count < 1 || digits.length !== 5 * Math.ceil(count / 4) || digits.includes(-1))
    throw refusal("corrupt binary patch", 128);
  const words = new DataView(new ArrayBuffer((digits.length / 5) * 4));
  for (let word = 0; word < digits.length / 5; word++) {
    words.setUint32(
      4 * word,
      digits.slice(5 * word, 5 * word + 5).reduce((sum, digit) => sum * 85 + digit),
    );
  }
  return new Uint8Array(words.buffer, 0, count);
}

export function* applyBinary(git: Session, old: Uint8Array, { isDelta, size, lines }: BinaryHunk): Task<Uint8Array> {
  yield* git.work(2000 * lines.length);
  const packed = writeContent(EMPTY_CONTENT, 0, joinBytes(lines.map(decodeLine)));
  const [bytes] = yield* new Codec(git).inflate(packed, 0, size);
  return isDelta ? yield* applyDelta(git, old, bytes) : bytes;
}
