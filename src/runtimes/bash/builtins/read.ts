import { ErrnoError } from "../../../fs/errno.ts";
import { Failure, orFail, strerror } from "../../../programs/kit/messages.ts";
import { concatenate, encode } from "../../../programs/kit/text.ts";
import { singleQuoted } from "../../../single-quoted.ts";
import type { OpenFile, Task } from "../../../worker/syscalls.ts";
import { assignTo } from "../executor/assign.ts";
import { InvalidName } from "../executor/errors.ts";
import { ExactReader } from "../executor/input.ts";
import type { Shell } from "../executor/shell.ts";
import { runText } from "../executor/source.ts";
import { handleSignals } from "../executor/traps.ts";
import { isReference } from "../executor/variables.ts";
import { DEFAULT_IFS, isBlank } from "../expansion/pieces.ts";
import { isName } from "../syntax/ast.ts";
import { countOf, type Flags, parseFlags } from "./flags.ts";

const TIMED_OUT = 142;

class TimedOut {}

/** Runs a read, which gives way to traps and ends at the time `until`. */
function* patiently<Result>(shell: Shell, task: Task<Result>, until: number | undefined): Task<Result> {
  const { signals } = shell.process;
  for (let step = task.next(); ; step = task.next()) {
    if (step.done) return step.value;
    const wait = step.value;
    yield wait && { ...wait, until, ready: (): boolean => signals.pending.size > 0 || wait.ready() };
    if (signals.pending.size > 0) yield* handleSignals(shell);
    if (until !== undefined && shell.process.clock.monotonicMs() >= until && !wait?.ready()) throw new TimedOut();
  }
}

function inputOf(shell: Shell, { given }: Flags): OpenFile {
  const fd = countOf(given.get("u") ?? "0", "invalid file descriptor specification");
  return orFail(given.has("u") ? `${fd}: invalid file descriptor` : "read error: 0", () => shell.process.files.get(fd));
}

const delimiterOf = ({ given }: Flags): number => (given.has("d") ? (encode(given.get("d") as string)[0] ?? 0) : 10);

/** A line that is being read. A NUL, which no line can hold, marks the next character as escaped. */
class Line {
  text = "";
  #isEscaped = false;
  readonly #isRaw: boolean;

  constructor(isRaw: boolean) {
    this.#isRaw = isRaw;
  }

  /** True while a backslash waits for its character. */
  get isEscaped(): boolean {
    return this.#isEscaped;
  }

  add(piece: string): void {
    const text = (this.#isEscaped ? "\\" : "") + piece.replaceAll("\0", "");
    this.#isEscaped = false;
    const unescaped = (_: string, character: string): string => {
      this.#isEscaped = character === "";
      return character === "" || character === "\n" ? "" : `\0${character}`;
    };
    this.text = concatenate(this.text, this.#isRaw ? text : text.replace(/\\(.?)/gs, unescaped));
  }
}

function* fill(
  shell: Shell,
  line: Line,
  reader: ExactReader,
  delimiter: number,
  count: number | undefined,
): Task<boolean> {
  const mark = delimiter < 0 ? undefined : String.fromCharCode(delimiter);
  for (let left = count ?? 1; left > 0; shell.ensureRoom(line.text.length)) {
    if (!(yield* count === undefined ? reader.through(delimiter) : reader.character())) return false;
    const piece = reader.take();
    if (count === undefined) {
      line.add(piece);
      if (!line.isEscaped) break;
      line.add(mark as string);
    } else if (piece === mark && !line.isEscaped) break;
    else {
      const { text } = line;
      line.add(piece);
      if (line.text !== text) left--;
    }
  }
  return true;
}

/** Splits into at most `most` fields, of which the last takes the rest. */
function* splitLine(shell: Shell, text: string, separators: string, most: number): Task<string[]> {
  const separates = (at: number): boolean =>
    at < text.length && text[at - 1] !== "\0" && separators.includes(text.charAt(at));
  const isSpace = (at: number): boolean => separates(at) && isBlank(text.charAt(at));
  const fields: string[] = [];
  let at = 0;
  while (isSpace(at)) at++;
  while (at < text.length) {
    const start = at;
    if (separators === "") at = text.length;
    while (at < text.length && !separates(at)) at++;
    let end = at;
    while (isSpace(at)) at++;
    if (separates(at)) at++;
    while (isSpace(at)) at++;
    if (fields.length === most - 1 && at < text.length) for (at = end = text.length; isSpace(end - 1); ) end--;
    fields.push(text.slice(start, end).replaceAll("\0", ""));
    shell.ensureRoom(24 * fields.length);
    if (shell.process.spend(100 + 10 * (at - start))) yield;
  }
  return fields;
}

export function* read(shell: Shell, args: readonly string[]): Task<number> {
  const flags = parseFlags(args, "a:d:en:N:p:rst:u:");
  const { given, operands } = flags;
  const [array, limit, timeout] = [given.get("a"), given.get("N") ?? given.get("n"), given.get("t")];
  for (const name of array === undefined ? operands : [array]) if (!isReference(name)) throw new InvalidName(name);
  if (timeout !== undefined && !/^(\d+\.?\d*|\.\d+)$/.test(timeout))
    throw new Failure(`${timeout}: invalid timeout specification`);
  const count = limit === undefined ? undefined : countOf(limit, "invalid number");
  const file = inputOf(shell, flags);
  if (Number(timeout) === 0) return file.readable() ? 0 : 1;
  const { tty } = file;
  const mode = tty?.mode;
  const [line, reader] = [new Line(given.has("r")), new ExactReader(shell, file)];
  let status: number;
  try {
    if (tty && mode)
      tty.mode = {
        ...mode,
        echo: mode.echo && !given.has("s"),
        lines: mode.lines && count === undefined && !given.has("d"),
      };
    shell.process.page.isInputSecret = given.has("s");
    // Live input is typed by someone, as a terminal's is.
    if (file.isLive) yield* shell.printError(given.get("p") ?? "");
    const until = timeout === undefined ? undefined : shell.process.clock.monotonicMs() + 1000 * Number(timeout);
    status = (yield* patiently(
      shell,
      fill(shell, line, reader, given.has("N") ? -1 : delimiterOf(flags), count),
      until,
    ))
      ? 0
      : 1;
  } catch (error) {
    if (!(error instanceof TimedOut)) throw new Failure(`read error: ${given.get("u") ?? 0}: ${strerror(error)}`);
    status = TIMED_OUT;
  } finally {
    if (tty && mode) tty.mode = mode;
    shell.process.page.isInputSecret = false;
  }
  if (status !== 0) line.add(reader.take());
  const isWhole = given.has("N") || (array === undefined && operands.length === 0);
  const separators = isWhole ? "" : (shell.variables.get("IFS") ?? DEFAULT_IFS);
  const names = operands.length > 0 ? operands : ["REPLY"];
  const fields = yield* splitLine(shell, line.text, separators, array === undefined ? names.length : Infinity);
  if (array !== undefined) shell.variables.setArray(array, fields);
  else for (const [index, name] of names.entries()) yield* assignTo(shell, name, fields[index] ?? "");
  return status;
}

export function* mapfile(shell: Shell, args: readonly string[]): Task<number> {
  const flags = parseFlags(args, "d:n:O:s:tu:C:c:");
  const { given } = flags;
  const [name = "MAPFILE"] = flags.operands;
  if (!isName(name)) throw new InvalidName(name);
  const [most, origin, skipped, quantum] = ["n", "O", "s", "c"].map((letter) =>
    countOf(given.get(letter) ?? "0", "invalid line count"),
  ) as [number, number, number, number];
  const delimiter = delimiterOf(flags);
  const ending = given.has("t") || delimiter === 0 ? "" : String.fromCharCode(delimiter);
  const reader = new ExactReader(shell, inputOf(shell, flags));
  const callback = given.get("C");
  if (!given.has("O")) shell.variables.setArray(name, []);
  for (let count = -skipped; most === 0 || count < most; count++) {
    let isEnded: boolean;
    try {
      isEnded = yield* patiently(shell, reader.through(delimiter), undefined);
    } catch (error) {
      throw error instanceof ErrnoError ? new Failure(`read error: ${strerror(error)}`) : error;
    }
    const text = reader.take();
    if (!isEnded && text === "") break;
    if (count < 0) continue;
    const line = (text + (isEnded ? ending : "")).split("\0", 1)[0] as string;
    if (callback && (count + 1) % (quantum || 5000) === 0)
      yield* runText(shell, `${callback} ${origin + count} ${singleQuoted(line)}`, "mapfile");
    shell.variables.set(name, line, origin + count);
  }
  return 0;
}
