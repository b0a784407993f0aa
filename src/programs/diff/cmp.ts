import { attempt } from "../../fs/errno.ts";
import type { Task } from "../../worker/syscalls.ts";
import { parseSize } from "../kit/options.ts";
import type { Reader } from "../kit/reader.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { showByte } from "../text/cat.ts";

const TROUBLE = 2;

/** Reads past so many bytes. */
function* skip(reader: Reader, count: number): Task<void> {
  for (let left = count; left > 0; ) left -= (yield* reader.bytes(left))?.length ?? left;
}

export const cmp = utility(function* (tool: Tool): Task<number> {
  const options = tool.options("b|print-bytes i|ignore-initial= l|verbose n|bytes= s|quiet|silent");
  const [firstName = "", secondName = "-", ...skips] = options.expectOperands(1, 4);
  const [isSilent, listsAll, showsBytes] = [options.has("s"), options.has("l"), options.has("b")];
  if (isSilent && [firstName, secondName].some((name) => name !== "-" && !attempt(() => tool.process.files.stat(name))))
    return TROUBLE;
  const readers = [tool.mustOpen(firstName), tool.mustOpen(secondName)] as const;
  const initial = options.get("i")?.split(":") ?? [];
  for (const [side, reader] of readers.entries())
    yield* skip(reader, parseSize(skips[side] ?? initial[side] ?? initial[0] ?? "0", "invalid --ignore-initial value"));
  const limit = options.has("n") ? parseSize(options.get("n") ?? "", "invalid --bytes value") : Infinity;
  const sizes = readers.map(({ file }) => (file.stat().kind === "file" ? file.stat().size : 2 ** 63));
  const width = String(Math.min(limit, ...sizes)).length;
  const show = (byte: number): string => byte.toString(8).padStart(3) + (showsBytes ? ` ${showByte(byte)}` : "");
  let left: Uint8Array | undefined;
  let right: Uint8Array | undefined;
  let [offset, line, last, status] = [0, 1, 0, 0];
  while (offset < limit) {
    left = left?.length ? left : yield* readers[0].bytes();
    right = right?.length ? right : yield* readers[1].bytes();
    if (!left && !right) break;
    if (!left || !right) {
      const place = listsAll ? "" : last === 10 ? `, line ${line - 1}` : `, in line ${line}`;
      if (!isSilent)
        yield* tool.warn(
          `EOF on ${left ? secondName : firstName} ${offset === 0 ? "which is empty" : `after byte ${offset}${place}`}`,
        );
      return 1;
    }
    const count = Math.min(left.length, right.length, limit - offset);
    for (let at = 0; at < count; at++) {
      last = left[at] as number;
      if (last !== right[at]) {
        const [place, other] = [offset + at + 1, show(right[at] as number)];
        status = 1;
        if (listsAll)
          yield* tool.print(`${String(place).padStart(width)} ${show(last).padEnd(showsBytes ? 8 : 0)} ${other}\n`);
        else if (!isSilent)
          tool.out.write(
            `${firstName} ${secondName} differ: byte ${place}, line ${line}${showsBytes ? ` is ${show(last)} ${other}` : ""}\n`,
          );
        if (!listsAll) return status;
      }
      if (last === 10) line++;
    }
    tool.spend(3 * count);
    [left, right, offset] = [left.subarray(count), right.subarray(count), offset + count];
  }
  return status;
}, TROUBLE);
