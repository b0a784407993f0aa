import { InodeFile, type OpenFile, type Task } from "../../worker/syscalls.ts";
import { quoteIfNeeded } from "../kit/messages.ts";
import type { Reader } from "../kit/reader.ts";
import { asBytes } from "../kit/text.ts";
import { type Tool, utility } from "../kit/tool.ts";

export function* copyRest(tool: Tool, reader: Reader): Task<void> {
  for (let bytes = yield* reader.bytes(); bytes; bytes = yield* reader.bytes()) yield* tool.out.writeBytes(bytes);
}

/** Whether reading `input` would read what is being written to stdout, and never end. */
export function feedsItself(tool: Tool, input: OpenFile): boolean {
  const output = tool.process.files.get(1);
  if (!(input instanceof InodeFile && output instanceof InodeFile)) return false;
  const { kind, ino, size } = input.stat();
  return kind === "file" && ino === output.stat().ino && input.offset < size;
}

/** A byte in the notation of ^X and M-x. */
export function showByte(byte: number): string {
  const low = byte & 127;
  return (
    (byte > 127 ? "M-" : "") +
    (low < 32 || low === 127 ? `^${String.fromCharCode(low ^ 64)}` : String.fromCharCode(low))
  );
}

export const cat = utility(function* (tool: Tool): Task<void> {
  const options = tool.options(
    "A|show-all b|number-nonblank e E|show-ends n|number s|squeeze-blank t T|show-tabs u v|show-nonprinting",
  );
  const [showsEnds, showsTabs, showsAll] = [
    options.has("A", "e", "E"),
    options.has("A", "t", "T"),
    options.has("A", "e", "t", "v"),
  ];
  const [numbers, numbersBlanks, squeezes] = [options.has("n", "b"), !options.has("b"), options.has("s")];
  let [number, blanks, isMidLine] = [0, 0, false];
  const show = (piece: string, endsLine: boolean): string => {
    const isBlank = !isMidLine && piece === "";
    if (isBlank && !endsLine) return "";
    blanks = isBlank ? blanks + 1 : 0;
    if (squeezes && blanks > 1) return "";
    const label = numbers && !isMidLine && (numbersBlanks || !isBlank) ? `${String(++number).padStart(6)}\t` : "";
    isMidLine = !endsLine;
    let text = showsAll ? asBytes(piece).replace(/[^\t -~]/g, (byte) => showByte(byte.charCodeAt(0))) : piece;
    if (showsTabs) text = text.replaceAll("\t", "^I");
    if (!endsLine) return label + text;
    return showsEnds ? `${label}${text.replace(/\r$/, "^M")}$\n` : `${label}${text}\n`;
  };
  yield* tool.eachInput(options.operands, function* (reader: Reader): Task<void> {
    if (feedsItself(tool, reader.file))
      return yield* tool.complain(`${quoteIfNeeded(reader.name)}: input file is output file`);
    if (options.list.every(([key]) => key === "u")) return yield* copyRest(tool, reader);
    for (let text = yield* reader.text(); text; text = yield* reader.text()) {
      const pieces = text.split("\n");
      tool.spend(200 * pieces.length);
      yield* tool.print(pieces.map((piece, index) => show(piece, index < pieces.length - 1)).join(""));
    }
  });
});
