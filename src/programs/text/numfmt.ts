import type { Task } from "../../worker/syscalls.ts";
import { formatFloat, pad } from "../kit/format-number.ts";
import { Failure, quoteWord } from "../kit/messages.ts";
import { type Options, parseChoice, parseCount, parseSize } from "../kit/options.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { parseRanges } from "./cut.ts";

const UNITS = "KMGTPEZY";

const ROUNDINGS = {
  up: Math.ceil,
  down: Math.floor,
  "from-zero": (value: number): number => Math.sign(value) * Math.ceil(Math.abs(value)),
  "towards-zero": Math.trunc,
  nearest: (value: number): number => Math.sign(value) * Math.round(Math.abs(value)),
};

function converter(tool: Tool, options: Options): (word: string) => string {
  const from = parseChoice(options.get("from") ?? "none", "--from", ["none", "auto", "si", "iec", "iec-i"]);
  const to = parseChoice(options.get("to") ?? "none", "--to", ["none", "si", "iec", "iec-i"]);
  const rounding =
    ROUNDINGS[
      parseChoice(options.get("round") ?? "from-zero", "--round", Object.keys(ROUNDINGS) as (keyof typeof ROUNDINGS)[])
    ];
  // Fifteen digits hide the error of a binary fraction, which rounding up would turn into a whole step.
  const round = (value: number, decimals: number): number =>
    rounding(Number((value * 10 ** decimals).toPrecision(15))) / 10 ** decimals;
  const [fromUnit = 1, toUnit = 1] = ["from-unit", "to-unit"].map((key) =>
    parseSize(options.get(key) ?? "1", "invalid unit size"),
  );
  const [suffix, format] = [options.get("suffix") ?? "", options.get("format") ?? "%f"];
  const [, before, flags = "", width, precision, after] =
    /^([^%]*)%([-0']*)(\d*)(?:\.(\d{1,2}))?f([^%]*)$/.exec(format) ?? [];
  if (before === undefined)
    throw new Failure(`invalid format ${quoteWord(format)}, directive must be %[0]['][-][N][.][N]f`);
  const padding = parseCount(options.get("padding") ?? "0", "invalid padding value", -Infinity);
  const zeros = flags.includes("0") ? Number(width) : 0;
  const field = { flags: padding < 0 ? "-" : flags, width: (zeros ? 0 : Number(width)) || Math.abs(padding) };
  tool.claim(field.width + zeros);
  const base = to === "si" ? 1000 : 1024;
  return (word: string): string => {
    const [, digits, fraction = "", unit = "", binary] =
      /^(-?\d*(?:\.(\d+))?)([KMGTPEZY]?)(i?)$/.exec(
        suffix && word.endsWith(suffix) ? word.slice(0, -suffix.length) : word,
      ) ?? [];
    if (!/\d/.test(digits ?? "")) throw new Failure(`invalid number: ${quoteWord(word)}`, 2);
    if (unit && from === "none")
      throw new Failure(`rejecting suffix in input: ${quoteWord(word)} (consider using --from)`, 2);
    if (binary ? !unit || from === "si" || from === "iec" : unit && from === "iec-i")
      throw new Failure(`invalid suffix in input ${quoteWord(word)}`, 2);
    let value =
      (Number(digits) * (binary || from === "iec" ? 1024 : 1000) ** ` ${UNITS}`.indexOf(unit) * fromUnit) / toUnit;
    let [power, decimals] = [0, precision ? Number(precision) : unit ? 0 : fraction.length];
    if (to === "none") value = Number.isInteger(value) ? value : round(value, decimals);
    else {
      for (; Math.abs(value) >= base; power++) value /= base;
      value = round(value, precision ? Math.min(3 * power, decimals) : Number(Math.abs(value) < 10));
      if (Math.abs(value) >= base) [value, power] = [value / base, power + 1];
      if (!precision) decimals = Number(value !== 0 && Math.abs(value) < 10 && power > 0);
    }
    if (power > UNITS.length) throw new Failure(`value too large to be printed: ${quoteWord(word)}`, 2);
    const number = formatFloat({ flags: "0", width: zeros, precision: decimals, letter: "f" }, value);
    return (
      before + pad(field, number + (UNITS[power - 1] ?? "") + (to === "iec-i" && power > 0 ? "i" : "") + suffix) + after
    );
  };
}

export const numfmt = utility(function* (tool: Tool): Task<void> {
  const options = tool.options(
    "d|delimiter= field= format= from= from-unit= grouping header=? padding= round= suffix= to= to-unit=",
  );
  const convert = converter(tool, options);
  const fields = parseRanges((options.get("field") ?? "1").replace(/^-$/, "1-"));
  const isChosen = (index: number): boolean => fields.some(([start, end]) => index >= start && index < end);
  const delimiter = options.get("d");
  const keepsWidths =
    !options.has("padding") && !/%\D*[1-9]\d*(\.\d+)?f/.test(options.get("format")?.replace(/\.\d+/, "") ?? "");
  const convertLine = (line: string): string => {
    if (delimiter)
      return `${line
        .split(delimiter)
        .map((word, index) => (isChosen(index) ? convert(word) : word))
        .join(delimiter)}\n`;
    const words = (line.match(/[ \t]*[^ \t]+|[ \t]+/g) ?? [""]).map((spaced, index) => {
      const word = index > 0 ? spaced.slice(1) : spaced;
      return isChosen(index)
        ? convert(word.trim()).padStart(keepsWidths && /^\s/.test(spaced) ? word.length : 0)
        : word;
    });
    return `${words.join(" ")}\n`;
  };
  for (const word of options.operands) yield* tool.print(convertLine(word));
  let headers = options.has("header") ? parseCount(options.get("header") || "1", "invalid header value", 1) : 0;
  if (options.operands.length === 0)
    yield* tool.open("-").mapLines((line) => (headers-- > 0 ? `${line}\n` : convertLine(line)), 200);
});
