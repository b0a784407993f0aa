import { Failure } from "../kit/messages.ts";
import { compareText, hasPairs } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";
import { Regex } from "../regex/regex.ts";
import { Formatter, specialText } from "./format.ts";
import { Heap, isTrue, type Key, keyOfText, misusedArray, Numeric, Table, toNumber, type Value } from "./value.ts";

export interface Cell {
  value: Value;
}

const DEFAULTS = {
  ...{ FS: " ", OFS: " ", RS: "\n", ORS: "\n", RT: "", SUBSEP: "\x1c", CONVFMT: "%.6g", OFMT: "%.6g", FILENAME: "" },
  ...{
    FPAT: "[^[:space:]]+",
    FIELDWIDTHS: "",
    NR: 0,
    FNR: 0,
    RSTART: 0,
    RLENGTH: -1,
    IGNORECASE: 0,
    ARGC: 0,
    ARGIND: 0,
  },
};

const MAX_CACHED_PATTERNS = 256;
const SHORT_TEXT = 64;

/** The global variables, and the conversions that depend on them. */
export class Variables {
  readonly heap: Heap;
  readonly formatter: Formatter;
  readonly special: Readonly<Record<keyof typeof DEFAULTS, Cell>>;
  /** Which of these was set last. */
  splitsBy: "FS" | "FPAT" | "FIELDWIDTHS" = "FS";
  readonly #tool: Tool;
  readonly #cells = new Map<string, Cell>();
  readonly #patterns = new Map<string, Regex>();
  #patternsIgnoreCase = false;
  #lastSimple = "";

  constructor(tool: Tool) {
    this.#tool = tool;
    this.heap = new Heap(tool);
    this.formatter = new Formatter(this.heap, (value) => this.text(value), tool.isBytewise);
    for (const [name, value] of Object.entries(DEFAULTS)) this.store(this.cell(name), value);
    this.special = Object.fromEntries(this.#cells) as Variables["special"];
  }

  get ignoresCase(): boolean {
    return isTrue(this.special.IGNORECASE.value);
  }

  cell(name: string): Cell {
    const cell = this.#cells.get(name) ?? { value: undefined };
    this.#cells.set(name, cell);
    return cell;
  }

  store(cell: Cell, value: Value): void {
    if (typeof cell.value !== "number" || typeof value !== "number") {
      if (cell.value instanceof Table) misusedArray();
      this.heap.replace(cell.value, value);
    }
    cell.value = value;
  }

  assign(name: string, value: Value): void {
    this.store(this.cell(name), value);
    if (name === "FS" || name === "FPAT" || name === "FIELDWIDTHS") this.splitsBy = name;
  }

  /** A value as an array, which is a new one if it was unset. */
  asTable(value: Value): Table {
    if (value instanceof Table) return value;
    if (value === undefined) return new Table(this.heap);
    throw new Failure("attempt to use a scalar as an array");
  }

  table(name: string): Table {
    const cell = this.cell(name);
    cell.value = this.asTable(cell.value);
    return cell.value;
  }

  /** `format` is the variable for numbers that are not whole. */
  text(value: Value, format?: Cell): string {
    if (typeof value === "string") return value;
    if (typeof value !== "number")
      return value === undefined ? "" : value instanceof Numeric ? value.text : misusedArray();
    if (Number.isInteger(value)) return String(Number.isSafeInteger(value) ? value : BigInt(value));
    if (!Number.isFinite(value)) return specialText(value);
    const given = (format ?? this.special.CONVFMT).value;
    return this.formatter.format(typeof given === "string" && !/%[^a-zA-Z]*s/.test(given) ? given : DEFAULTS.CONVFMT, [
      value,
    ]);
  }

  /** Whether each character is one unit. A loop over a text asks each time round, so the last answer is kept. */
  isSimple(text: string): boolean {
    if (text.length > SHORT_TEXT && text === this.#lastSimple) return true;
    this.heap.touch(text.length);
    if (hasPairs(text)) return false;
    if (text.length > SHORT_TEXT) this.#lastSimple = text;
    return true;
  }

  key(value: Value): Key {
    if (Number.isSafeInteger(value)) return value as number;
    const text = this.text(value);
    this.heap.touch(text.length);
    return keyOfText(text);
  }

  /** Negative, zero or positive, or NaN. */
  compare(left: Value, right: Value): number {
    if (typeof left === "number" && typeof right === "number") return left === right ? 0 : left - right;
    if (typeof left !== "string" && typeof right !== "string") return this.compare(toNumber(left), toNumber(right));
    const first = this.text(left);
    const second = this.text(right);
    this.heap.touch(first.length + second.length);
    return this.ignoresCase ? compareText(first.toLowerCase(), second.toLowerCase()) : compareText(first, second);
  }

  regex(source: string): Regex {
    const ignoreCase = this.ignoresCase;
    const known = ignoreCase === this.#patternsIgnoreCase && this.#patterns.get(source);
    if (known) return known;
    if (known === false || this.#patterns.size === MAX_CACHED_PATTERNS) {
      for (const regex of this.#patterns.values()) regex.dispose();
      this.#patterns.clear();
      this.#patternsIgnoreCase = ignoreCase;
    }
    const { isBytewise } = this.#tool;
    const regex = new Regex(source, { syntax: "extended", dialect: "awk", ignoreCase, isBytewise }, this.#tool);
    this.#patterns.set(source, regex);
    return regex;
  }
}
