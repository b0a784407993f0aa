import type { Task } from "../../worker/syscalls.ts";
import { Failure, orFail, quoteName, quoteWord, UsageFailure } from "../kit/messages.ts";
import { type Options, parseCount, parseSize } from "../kit/options.ts";
import { type Tool, utility } from "../kit/tool.ts";
import type { Writer } from "../kit/writer.ts";
import { measure } from "./head-tail.ts";

const SPEC = `a|suffix-length= additional-suffix= b|bytes= d numeric-suffixes=? x e|elide-empty-files l|lines= n|number=
  verbose #`;

/** aa, ab and so on. Unless their length is fixed, they grow before they run out: yz is followed by zaaa. */
function* suffixes(options: Options): Generator<string, never> {
  const digits = options.has("x")
    ? "0123456789abcdef"
    : options.has("d", "numeric-suffixes")
      ? "0123456789"
      : "abcdefghijklmnopqrstuvwxyz";
  const grows = !options.has("a", "n") && !options.get("numeric-suffixes");
  const first = parseCount(options.get("numeric-suffixes") || "0", "invalid start value for numerical suffix");
  const base = digits.length;
  for (
    let length = Math.min(parseCount(options.get("a") ?? "2", "invalid suffix length", 1), 256), lead = "";
    ;
    length++
  ) {
    for (let number = first; number < (grows ? base - 1 : base) * base ** (length - 1); number++)
      yield lead +
        [...number.toString(base).padStart(length, "0")].map((digit) => digits[Number.parseInt(digit, base)]).join("");
    if (!grows) throw new Failure("output file suffixes exhausted");
    lead += digits.at(-1);
  }
}

export const split = utility(function* (tool: Tool): Task<void> {
  const options = tool.options(SPEC);
  const [name = "-", prefix = "x"] = options.expectOperands(0, 2);
  const [way = "l", other] = ["b", "l", "n", "#"].filter((key) => options.has(key));
  if (other) throw new UsageFailure("cannot split in more than one way");
  const word = options.get(way) ?? "1000";
  const complaint = `invalid number of ${way === "b" ? "bytes" : way === "n" ? "chunks" : "lines"}`;
  const amount = parseSize(way === "n" ? word.replace(/^l\//, "") : word, complaint);
  if (amount === 0) throw new Failure(`${complaint}: ${quoteWord(word)}`);
  const reader = orFail(`cannot open ${quoteName(name)} for reading`, () => tool.open(name));
  const names = suffixes(options);
  let output: Writer | undefined;
  const next = function* (): Task<Writer> {
    if (output) yield* tool.close(output);
    const path = prefix + names.next().value + (options.get("additional-suffix") ?? "");
    yield* tool.print(options.has("verbose") ? `creating file ${quoteName(path)}\n` : "");
    tool.spend(20_000);
    return orFail(path, () => tool.create(path));
  };
  if (way === "n") {
    const bytes = yield* reader.allBytes();
    const size = Math.max(1, Math.floor(bytes.length / amount));
    for (let index = 1, start = 0; index <= amount && !(options.has("e") && start === bytes.length); index++) {
      let end = index === amount ? bytes.length : Math.min(index * size, bytes.length);
      if (word.startsWith("l/")) end = Math.max(start, bytes.indexOf(10, end - 1) + 1 || bytes.length);
      if (end > start || !options.has("e")) output = yield* next();
      yield* output?.writeBytes(bytes.subarray(start, end)) ?? [];
      start = end;
    }
    return;
  }
  for (let bytes = yield* reader.bytes(), left = 0; bytes; bytes = bytes.length > 0 ? bytes : yield* reader.bytes()) {
    if (left === 0 || !output) [output, left] = [yield* next(), amount];
    const [end, count] = measure(bytes, left, way === "b" ? undefined : 10);
    yield* output.writeBytes(bytes.subarray(0, end));
    left -= count;
    bytes = bytes.subarray(end);
  }
});
