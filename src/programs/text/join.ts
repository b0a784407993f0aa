import type { Task } from "../../worker/syscalls.ts";
import { Failure, quoteWord } from "../kit/messages.ts";
import { type Options, parseCount } from "../kit/options.ts";
import { type Reader, STRING_OVERHEAD_BYTES } from "../kit/reader.ts";
import { compareText } from "../kit/text.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { OrderCheck, openAll } from "./merge-lines.ts";

type Fields = readonly string[];

/** One of the two files. */
class Side {
  /** The line that is next to be paired. */
  current: Fields | undefined;
  key = "";
  readonly keyField: number;
  readonly printsUnpaired: boolean;
  readonly #reader: Reader;
  readonly #check: OrderCheck;
  readonly #separator: string | undefined;
  readonly #folds: boolean;
  #number = 0;

  constructor(options: Options, name: "1" | "2", reader: Reader, check: OrderCheck) {
    this.keyField = parseCount(options.get(name) ?? options.get("j") ?? "1", "invalid field number", 1) - 1;
    this.printsUnpaired = [...options.all("a"), ...options.all("v")].includes(name);
    this.#reader = reader;
    this.#check = check;
    this.#separator = options.get("t");
    this.#folds = options.has("i");
  }

  /** Returns the line that was current. */
  *advance(isChecked = true): Task<Fields | undefined> {
    const { current, key } = this;
    const line = yield* this.#reader.line();
    const separator = this.#separator;
    this.current =
      separator === undefined
        ? line?.split(/[ \t]+/).filter((field, at) => at > 0 || field)
        : line?.split(separator || "\n");
    this.key = this.current?.[this.keyField] ?? "";
    if (this.#folds) this.key = this.key.toLowerCase();
    this.#number++;
    if (isChecked && line !== undefined && compareText(key, this.key) > 0)
      yield* this.#check.disorder(this.#reader, `${this.#reader.name}:${this.#number}: is not sorted: ${line}`);
    return current;
  }
}

/** Returns what makes an output line of a line from each file, or from one of them. */
function layout(options: Options, sides: readonly Side[]): (...rows: (Fields | undefined)[]) => string {
  const words = options.all("o").flatMap((list) => list.split(/[, ]/));
  const widths = words[0] === "auto" ? sides.map(({ current }) => current?.length ?? 0) : undefined;
  const picks = (widths ? [] : words).map((word) => {
    if (!/^(0|[12]\.[1-9]\d*)$/.test(word)) throw new Failure(`invalid field specifier: ${quoteWord(word)}`);
    return word.split(".").map((number) => Number(number) - 1);
  });
  const [filler, separator, end] = [options.get("e") ?? "", options.get("t") || " ", options.has("z") ? "\0" : "\n"];
  return (...rows): string => {
    const key = sides.map(({ keyField }, at) => rows[at]?.[keyField]).find((field) => field !== undefined);
    const others = sides.flatMap(({ keyField }, at) =>
      Array.from({ length: widths?.[at] ?? rows[at]?.length ?? 0 }, (_, field) => rows[at]?.[field]).toSpliced(
        keyField,
        1,
      ),
    );
    const fields =
      picks.length > 0 ? picks.map(([at = 0, field = 0]) => (at < 0 ? key : rows[at]?.[field])) : [key, ...others];
    return fields.map((field) => field || filler).join(separator) + end;
  };
}

export const join = utility(function* (tool: Tool): Task<void> {
  const options = tool.options(
    "a= e= i|ignore-case j= o= t= v= 1= 2= check-order nocheck-order header z|zero-terminated",
  );
  options.expectOperands(2, 2);
  const badFile = [...options.all("a"), ...options.all("v")].find((word) => word !== "1" && word !== "2");
  if (badFile !== undefined) throw new Failure(`invalid file number: ${quoteWord(badFile)}`);
  if ((options.get("t") ?? "").length > 1)
    throw new Failure(`multi-character tab ${quoteWord(options.get("t") ?? "")}`);
  const check = new OrderCheck(tool, options);
  const [left, right] = openAll(tool, options).map(
    (reader, at) => new Side(options, at === 0 ? "1" : "2", reader, check),
  ) as [Side, Side];
  yield* left.advance();
  yield* right.advance();
  const show = layout(options, [left, right]);
  if (options.has("header") && (left.current || right.current))
    tool.out.write(show(yield* left.advance(false), yield* right.advance(false)));
  const printsPairs = !options.has("v");
  while (left.current || right.current) {
    const order = !left.current ? 1 : !right.current ? -1 : compareText(left.key, right.key);
    if (tool.spend(1000)) yield* tool.pause();
    if (order !== 0) {
      const side = order < 0 ? left : right;
      if (side.printsUnpaired)
        tool.out.write(order < 0 ? show(side.current, undefined) : show(undefined, side.current));
      yield* side.advance();
      check.hasUnpaired = true;
      continue;
    }
    const { key } = left;
    const partners: (Fields | undefined)[] = [];
    let bytes = 0;
    while (right.current && right.key === key) {
      bytes += tool.claim(
        right.current.reduce((sum, field) => sum + STRING_OVERHEAD_BYTES + field.length, STRING_OVERHEAD_BYTES),
      );
      partners.push(yield* right.advance());
    }
    for (; left.current && left.key === key; yield* left.advance()) {
      for (const partner of printsPairs ? partners : []) {
        tool.spend(1000);
        yield* tool.print(show(left.current, partner));
      }
    }
    tool.release(bytes);
  }
  check.finish();
});
