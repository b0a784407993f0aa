import { type Dialect, readEscapes } from "../../../programs/kit/escapes.ts";
import { type Conversion, formatFloat, formatInteger, pad } from "../../../programs/kit/format-number.ts";
import { Failure } from "../../../programs/kit/messages.ts";
import { backslashed } from "../../../programs/kit/quote.ts";
import { asBytes, byteLength, fromBytes, isRawByte, joinRawBytes } from "../../../programs/kit/text.ts";
import { CHUNK_BYTES } from "../../../programs/kit/writer.ts";
import { formatTime } from "../../../programs/time/format.ts";
import { zoneOf } from "../../../programs/time/zone.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { assignTo } from "../executor/assign.ts";
import { InvalidName } from "../executor/errors.ts";
import type { Shell } from "../executor/shell.ts";
import { isReference } from "../executor/variables.ts";
import { parseFlags, USAGE } from "./flags.ts";

/** Reads a long text piece by piece, cutting only before a backslash that starts an escape. */
function* readLongEscapes(shell: Shell, source: string, dialect: Dialect): Task<ReturnType<typeof readEscapes>> {
  let whole = "";
  for (let start = 0; start < source.length; ) {
    let end = source.indexOf("\\", start);
    while (end >= 0 && end < start + CHUNK_BYTES) end = source.indexOf("\\", end + 2);
    if (end < 0) end = source.length;
    const { text, isCut } = readEscapes(source.slice(start, end), dialect);
    whole += text;
    if (isCut) return { text: whole, isCut };
    if (shell.process.spend(20 * (end - start))) yield;
    start = end;
  }
  return { text: whole, isCut: false };
}

export function* echo(shell: Shell, args: readonly string[]): Task<number> {
  let count = 0;
  while (/^-[neE]+$/.test(args[count] ?? "")) count++;
  const letters = args.slice(0, count).join("");
  const hasEscapes = /[eE]/.test(letters)
    ? letters.lastIndexOf("e") > letters.lastIndexOf("E")
    : shell.options.has("xpg_echo");
  const line = args.slice(count).join(" ");
  const ending = letters.includes("n") ? "" : "\n";
  const { text, isCut } = hasEscapes ? yield* readLongEscapes(shell, line, "echo") : { text: line, isCut: false };
  yield* shell.print(isCut ? text : text + ending);
  return 0;
}

const PIECE = /[^%]+|%%|%([-+ #0']*)(\*|\d*)(?:\.(\*|\d*))?[hjlLtz]*(\([^)]*\)T|.?)/gs;
const PIECE_UNITS = 400;
const LARGEST = 2n ** 63n - 1n;

/** Takes printf's arguments in turn, and notes what is wrong with them. */
class Arguments {
  readonly complaints: string[] = [];
  status = 0;
  used = 0;
  readonly #shell: Shell;
  readonly #list: readonly string[];

  constructor(shell: Shell, list: readonly string[]) {
    this.#shell = shell;
    this.#list = list;
  }

  text(): string {
    return this.#list[this.used++] ?? "";
  }

  /** The code of the character after a quote, or else the start of the text that `form` matches. */
  #numeral(form: RegExp): string {
    const text = this.text();
    if (/^['"]/.test(text)) {
      const code = this.#shell.characters(text.slice(0, 3)).codePointAt(1) ?? 0;
      return String(isRawByte(code) ? code & 0xff : code);
    }
    const [numeral = ""] = form.exec(text) ?? [];
    if (numeral !== text) {
      this.complaints.push(`${text}: invalid ${/^0\d/.test(text) ? "octal " : /^0x/.test(text) ? "hex " : ""}number`);
      this.status = 1;
    }
    return numeral.trim();
  }

  integer(isSigned = true): bigint {
    const numeral = this.#numeral(/^\s*[-+]?(?:0[xX][\da-fA-F]{1,99}|0[0-7]{0,99}|\d{1,99})/);
    const size = BigInt(numeral.replace(/^[-+]/, "").replace(/^0(?=\d)/, "0o"));
    const isNegative = numeral.startsWith("-");
    const most = isSigned ? LARGEST + BigInt(isNegative) : 2n * LARGEST + 1n;
    if (size > most) this.complaints.push(`warning: ${numeral}: Numerical result out of range`);
    if (size > most && !isSigned) return most;
    return (size > most ? most : size) * (isNegative ? -1n : 1n);
  }

  /** Bash reads a long double, so a decimal comes with its digits. */
  float(): [value: number, decimal: string | undefined] {
    const numeral = this.#numeral(/^\s*[-+]?(?:0x[\da-f]+|(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?|nan)/i);
    const digits = numeral.replace(/^[-+]/, "");
    const size = /^inf/i.test(digits) ? Infinity : Number(digits);
    const isDecimal = /^[\d.]{1,400}(e|$)/i.test(digits);
    return [numeral.startsWith("-") ? -size : size, isDecimal ? digits : undefined];
  }
}

function conversionOf(
  shell: Shell,
  [, given = "", width, precision, letter = ""]: RegExpMatchArray,
  args: Arguments,
): Conversion {
  const [size, digits] = [width, precision].map((text) =>
    text === undefined ? -1 : Number(text === "*" ? args.integer() : text),
  ) as [number, number];
  shell.ensureRoom(Math.max(Math.abs(size), "sbq".includes(letter) ? 0 : digits));
  return {
    flags: size < 0 ? `${given}-` : given,
    width: Math.abs(size),
    precision: digits < 0 ? undefined : digits,
    letter,
  };
}

/** Widths and precisions count bytes. */
function padText(conversion: Conversion, whole: string): string {
  const text = conversion.precision === undefined ? whole : fromBytes(asBytes(whole).slice(0, conversion.precision));
  return conversion.width > 0 ? pad(conversion, text, byteLength(text)) : text;
}

function convert(shell: Shell, conversion: Conversion, args: Arguments): string {
  const { letter } = conversion;
  if (letter === "s") return padText(conversion, args.text());
  if ("diouxX".includes(letter)) return formatInteger(conversion, args.integer("di".includes(letter)));
  if ("aefgAEFG".includes(letter)) return formatFloat(conversion, ...args.float());
  if (letter === "c") return pad(conversion, fromBytes(asBytes(args.text().slice(0, 2)).charAt(0) || "\0"));
  if (letter === "q") return padText(conversion, backslashed(args.text()));
  if (letter === "Q") return pad(conversion, backslashed(args.text().slice(0, conversion.precision)));
  if (!letter.endsWith(")T")) throw new Failure(`\`${letter}': invalid format character`);
  const given = args.text();
  const seconds = given === "" ? -1 : Number(given);
  if (!(Math.abs(seconds) < 8e12)) throw new Failure(`${given}: invalid number`);
  const { clock } = shell.process;
  const ms =
    seconds === -1
      ? clock.nowMs()
      : seconds === -2
        ? clock.nowMs() - clock.monotonicMs() + shell.startMs
        : 1000 * seconds;
  shell.ensureRoom(30 * letter.length);
  shell.process.charge(1000 * letter.length);
  return padText(conversion, formatTime(letter.slice(1, -2) || "%X", { ms }, zoneOf(shell.variables.get("TZ"))));
}

export function* printf(shell: Shell, words: readonly string[]): Task<number> {
  const { given, operands } = parseFlags(words, "v:");
  const [format, ...rest] = operands;
  const target = given.get("v");
  if (format === undefined) throw new Failure("usage: printf [-v var] format [arguments]", USAGE);
  if (target !== undefined && !isReference(target)) throw Object.assign(new InvalidName(target), { status: USAGE });
  const args = new Arguments(shell, rest);
  let output = "";
  function* flush(end = output.length): Task<void> {
    if (target === undefined && end > 0) {
      yield* shell.print(output.slice(0, end));
      output = output.slice(end);
    }
  }
  function* pass(): Task<boolean> {
    for (const piece of (format as string).matchAll(PIECE)) {
      if (piece[4] === undefined) output += piece[0] === "%%" ? "%" : readEscapes(piece[0], "format").text;
      else if (piece[4] === "") throw new Failure(`\`${piece[0]}': missing format character`);
      else if (piece[4] === "b") {
        const conversion = conversionOf(shell, piece, args);
        const { text, isCut } = yield* readLongEscapes(shell, args.text(), "%b");
        output += padText(conversion, text);
        if (isCut) return false;
      } else output += convert(shell, conversionOf(shell, piece, args), args);
      for (const complaint of args.complaints.splice(0)) {
        // Bash's output is line-buffered.
        yield* flush(output.lastIndexOf("\n") + 1);
        yield* shell.warn(`printf: ${complaint}`);
      }
      if (output.length >= CHUNK_BYTES) yield* flush();
      shell.ensureRoom(output.length);
      if (shell.process.spend(PIECE_UNITS)) yield;
    }
    return args.used > 0 && args.used < rest.length;
  }
  try {
    while (yield* pass());
  } catch (error) {
    if (error instanceof Failure) yield* flush();
    throw error;
  }
  if (target === undefined) yield* flush();
  else yield* assignTo(shell, target, joinRawBytes(output).split("\0", 1)[0] as string);
  return args.status;
}
