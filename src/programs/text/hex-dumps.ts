import type { Task } from "../../worker/syscalls.ts";
import { Failure, orFail } from "../kit/messages.ts";
import { parseChoice, parseCount } from "../kit/options.ts";
import type { Reader } from "../kit/reader.ts";
import { asBytes, rawByte } from "../kit/text.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { parseDumpFormats } from "./dump-formats.ts";
import { dumpRows, inBase, printable } from "./dump-rows.ts";
import { parseOffset, showCharacter } from "./od.ts";

const hex = (byte: number): string => inBase(byte, 16, 2);

const wordsOf = (row: Uint8Array): number[] =>
  Array.from({ length: Math.ceil(row.length / 2) }, (_, at) => (row[2 * at] as number) + 256 * (row[2 * at + 1] ?? 0));

/** What follows the address in each of hexdump's layouts. */
const LAYOUTS: Readonly<Record<string, (row: Uint8Array) => string>> = {
  "": (row) =>
    wordsOf(row)
      .map((word) => ` ${inBase(word, 16, 4)}`)
      .join("")
      .padEnd(40),
  x: (row) =>
    wordsOf(row)
      .map((word) => inBase(word, 16, 4).padStart(8))
      .join("")
      .padEnd(64),
  d: (row) =>
    wordsOf(row)
      .map((word) => inBase(word, 10, 5).padStart(8))
      .join("")
      .padEnd(64),
  b: (row) =>
    Array.from(row, (byte) => ` ${inBase(byte, 8, 3)}`)
      .join("")
      .padEnd(64),
  c: (row) =>
    Array.from(row, (byte) => showCharacter(byte).padStart(4))
      .join("")
      .padEnd(64),
  C: (row) =>
    `${Array.from(row, (byte, at) => (at % 8 === 0 ? "  " : " ") + hex(byte))
      .join("")
      .padEnd(52)}|${printable(row)}|`,
};

export const hexdump = utility(function* (tool: Tool): Task<void> {
  const options = tool.options(
    "C|canonical b|one-byte-octal c|one-byte-char d|two-bytes-decimal x|two-bytes-hex n|length= s|skip= v|no-squeezing e|format=",
  );
  const rows = {
    skip: parseOffset(options.get("s") ?? "0"),
    limit: options.has("n") ? parseOffset(options.get("n") ?? "") : Infinity,
    squeezes: !options.has("v"),
  };
  if (options.has("e")) {
    yield* dumpRows(tool, options.operands, { ...rows, ...parseDumpFormats(tool, options.all("e")) });
    return;
  }
  const chosen = options.list.map(([key]) => key).filter((key) => key in LAYOUTS);
  const keys = chosen.length > 0 ? chosen : [""];
  const address = (offset: number, key: string | undefined): string => inBase(offset, 16, key === "C" ? 8 : 7);
  const end = yield* dumpRows(tool, options.operands, {
    ...rows,
    width: 16,
    show: (row, offset) => keys.map((key) => `${address(offset, key)}${LAYOUTS[key]?.(row)}\n`).join(""),
  });
  if (end > 0) tool.out.write(`${address(end, keys.at(-1))}\n`);
});

function* revert(tool: Tool, name: string, isPlain: boolean, width: number): Task<void> {
  let [odd, position] = ["", 0];
  yield* tool.mustOpen(name).mapLines((line) => {
    const [, address = "", body = ""] = isPlain ? ["", "", line] : (/^([\da-f]+): ?(.*?)(?: {2}|$)/i.exec(line) ?? []);
    const gap = address ? Number.parseInt(address, 16) - position : 0;
    if (gap < 0) throw new Failure("Sorry, cannot seek backwards.");
    tool.ensureRoom(gap);
    const digits = odd + body.replace(/[^\da-f]/gi, "").slice(0, isPlain ? undefined : 2 * width);
    odd = isPlain && digits.length % 2 === 1 ? digits.slice(-1) : "";
    position += gap + (digits.length >> 1);
    return "\0".repeat(gap) + (digits.match(/../g) ?? []).map((pair) => rawByte(Number.parseInt(pair, 16))).join("");
  }, 50);
}

const XXD_SPELLINGS: Readonly<Record<string, string>> = {
  "-ps": "-p",
  "-plain": "-p",
  "-revert": "-r",
  "-cols": "-c",
  "-len": "-l",
  "-seek": "-s",
  "-include": "-i",
  "-bits": "-b",
};

export const xxd = utility(function* (tool: Tool): Task<void> {
  const options = tool.options(
    "b c= g= i l= o= p r s= u",
    tool.args.map((word) => XXD_SPELLINGS[word] ?? word),
  );
  const [name = "-", path] = options.expectOperands(0, 2);
  const { files } = tool.process;
  if (path !== undefined) files.renumber(orFail(path, () => tool.create(path)).fd, 1);
  const number = (key: string, usual: number): number =>
    options.has(key) ? parseOffset(options.get(key) ?? "") : usual;
  const [isPlain, isC, isBinary] = [options.has("p"), options.has("i"), options.has("b")];
  const isOneLine = isPlain && options.get("c") === "0";
  const width = number("c", 0) || (isPlain ? 30 : isC ? 12 : isBinary ? 6 : 16);
  if (options.has("r")) return yield* revert(tool, name, isPlain, width);
  const [group, shift, skip] = [number("g", isBinary ? 1 : 2) || width, number("o", 0), number("s", 0)];
  const digits = isBinary
    ? (byte: number): string => inBase(byte, 2, 8)
    : options.has("u")
      ? (byte: number): string => hex(byte).toUpperCase()
      : hex;
  const room = width * (isBinary ? 8 : 2) + Math.ceil(width / group) + 2;
  const show = (row: Uint8Array, offset: number): string => {
    if (isPlain) return Array.from(row, digits).join("") + (isOneLine ? "" : "\n");
    if (isC)
      return `${offset > skip ? ",\n" : ""}  ${Array.from(row, (byte) => (options.has("u") ? "0X" : "0x") + digits(byte)).join(", ")}`;
    const cells = Array.from(row, (byte, at) => (at % group === 0 ? " " : "") + digits(byte));
    return `${inBase(offset + shift, 16, 8)}:${cells.join("").padEnd(room)}${printable(row)}\n`;
  };
  const variable = isC && name !== "-" ? name.replace(/\W/g, "_").replace(/^\d/, "__$&") : undefined;
  if (variable && files.kindOf(name)) tool.out.write(`unsigned char ${variable}[] = {\n`);
  const size =
    (yield* dumpRows(tool, [name], { skip, limit: number("l", Infinity), width, squeezes: false, show })) - skip;
  if ((isC && size > 0) || isOneLine) tool.out.write("\n");
  if (variable && tool.status === 0) tool.out.write(`};\nunsigned int ${variable}_len = ${size};\n`);
}, 2);

export const strings = utility(function* (tool: Tool): Task<void> {
  const options = tool.options("a|all f|print-file-name n|bytes= t|radix= #");
  const least = parseCount(options.get("n") ?? options.get("#") ?? "4", "invalid minimum string length", 1);
  const base = options.has("t")
    ? { o: 8, d: 10, x: 16 }[parseChoice(options.get("t") ?? "", "--radix", ["o", "d", "x"])]
    : 0;
  yield* tool.eachInput(options.operands, function* (reader: Reader): Task<void> {
    const label = options.has("f") ? `${reader.name}: ` : "";
    let offset = 0;
    yield* reader.mapLines((line) => {
      const bytes = asBytes(line);
      let text = "";
      for (const { 0: run, index } of bytes.matchAll(/[\t -~]+/g))
        if (run.length >= least)
          text += `${label}${base ? `${(offset + index).toString(base).padStart(7)} ` : ""}${run}\n`;
      offset += bytes.length + 1;
      return text;
    }, 30);
  });
});
