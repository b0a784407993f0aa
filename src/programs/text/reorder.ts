import type { Task } from "../../worker/syscalls.ts";
import { mergeSort } from "../kit/merge-sort.ts";
import { Failure, orFail, quoteWord } from "../kit/messages.ts";
import { parseCount } from "../kit/options.ts";
import { type Reader, STRING_OVERHEAD_BYTES } from "../kit/reader.ts";
import { compareText } from "../kit/text.ts";
import { type Tool, utility } from "../kit/tool.ts";

export const tac = utility(function* (tool: Tool): Task<void> {
  const options = tool.options("b|before s|separator=");
  const separator = (options.get("s") ?? "\n") || "\0";
  const shift = options.has("b") ? 0 : separator.length;
  yield* tool.eachInput(options.operands, function* (reader: Reader): Task<void> {
    const text = yield* reader.allText();
    for (let end = text.length, at = end; end > 0; ) {
      at = at < separator.length ? -1 : text.lastIndexOf(separator, at - separator.length);
      const start = at < 0 ? 0 : at + shift;
      tool.out.write(text.slice(start, end));
      if (tool.spend(60 + end - start)) yield* tool.pause();
      end = start;
    }
    tool.release(2 * text.length);
  });
});

export const rev = utility(function* (tool: Tool): Task<void> {
  yield* tool.eachInput(tool.options("").operands, (reader) =>
    reader.mapLines((line) => [...line].reverse().join("") + (reader.endsMidLine ? "" : "\n"), 30),
  );
});

/** Returns what draws a whole number below a bound, from the run's source of randomness. */
function drawer(tool: Tool): (bound: number) => number {
  const words = new Uint32Array(256);
  let used = words.length;
  return (bound: number): number => {
    if (used === words.length) {
      tool.process.fillRandom(new Uint8Array(words.buffer));
      used = 0;
    }
    return Math.floor(((((words[used++] as number) >>> 11) * 2 ** 32 + (words[used++] as number)) / 2 ** 53) * bound);
  };
}

export const shuf = utility(function* (tool: Tool): Task<void> {
  const options = tool.options("e|echo i|input-range= n|head-count= o|output= r|repeat z|zero-terminated");
  const [range, path, repeats, end] = [
    options.get("i"),
    options.get("o"),
    options.has("r"),
    options.has("z") ? "\0" : "\n",
  ];
  let lines = options.operands;
  if (!options.has("e", "i")) {
    const reader = tool.mustOpen(options.expectOperands(0, 1)[0] ?? "-");
    reader.delimiter = end;
    lines = yield* reader.allLines();
  }
  const [low = 0, high = Number.NaN] =
    range === undefined ? [0, lines.length - 1] : (/^(\d+)-(\d+)$/.exec(range) ?? []).slice(1).map(Number);
  const size = high - low + 1;
  if (!(size >= 0 && Number.isSafeInteger(high))) throw new Failure(`invalid input range: ${quoteWord(range ?? "")}`);
  const count = Math.min(
    repeats ? Infinity : size,
    ...options.all("n").map((word) => parseCount(word, "invalid line count")),
  );
  if (size === 0 && count > 0) throw new Failure("no lines to repeat");
  const output = path === undefined ? tool.out : orFail(path, () => tool.create(path));
  const draw = drawer(tool);
  // A Fisher-Yates shuffle that stores only what has moved, so a few picks from a huge range are cheap.
  const moved = new Map<number, number>();
  for (let index = 0; index < count; index++) {
    const place = repeats ? draw(size) : index + draw(size - index);
    const pick = moved.get(place) ?? place;
    if (!repeats) {
      tool.claim(STRING_OVERHEAD_BYTES);
      moved.set(place, moved.get(index) ?? index);
    }
    output.write(`${range === undefined ? lines[pick] : low + pick}${end}`);
    if (tool.spend(200) || output.isFull) yield* tool.pause();
  }
});

interface Vertex {
  readonly name: string;
  readonly successors: Vertex[];
  waitsFor: number;
}

export const tsort = utility(function* (tool: Tool): Task<void> {
  const [name = "-"] = tool.options("").expectOperands(0, 1);
  const vertices = new Map<string, Vertex>();
  let before: Vertex | undefined;
  yield* tool.mustOpen(name).mapLines((line) => {
    for (const word of line.match(/[^ \t]+/g) ?? []) {
      tool.claim(4 * STRING_OVERHEAD_BYTES + word.length);
      const vertex = vertices.get(word) ?? { name: word, successors: [], waitsFor: 0 };
      vertices.set(word, vertex);
      if (before && before !== vertex) {
        before.successors.push(vertex);
        vertex.waitsFor++;
      }
      before = before ? undefined : vertex;
    }
    return "";
  }, 50);
  if (before) throw new Failure(`${name}: input contains an odd number of tokens`);
  const sources = [...vertices.values()].filter(({ waitsFor }) => waitsFor === 0);
  const queue = yield* mergeSort(tool, sources, (left, right) => compareText(left.name, right.name));
  for (const vertex of queue) {
    yield* tool.print(`${vertex.name}\n`);
    for (const successor of vertex.successors.reverse()) if (--successor.waitsFor === 0) queue.push(successor);
  }
  if (queue.length < vertices.size) throw new Failure(`${name}: input contains a loop`);
});
