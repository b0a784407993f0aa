import { O_RDONLY } from "../../../fs/open-flags.ts";
import type { Process, Task } from "../../../worker/syscalls.ts";
import { readEscapes } from "../../kit/escapes.ts";
import { Failure } from "../../kit/messages.ts";
import { parseCount } from "../../kit/options.ts";
import { quotedIfNeeded } from "../../kit/quote.ts";
import { BATCH_LENGTH, starting } from "../../kit/run.ts";
import { type Tool, utility } from "../../kit/tool.ts";

const SPEC = `+ 0|null a|arg-file= d|delimiter= E= I= i|replace=? L|max-lines= n|max-args= P|max-procs= r|no-run-if-empty
  s|max-chars= t|verbose x|exit`;
const SOME_FAILED = 123;

/** The arguments on one line, with quotes and backslashes read. With `isWhole`, only leading blanks separate. */
function* wordsOf(line: string, isWhole: boolean): Iterable<string> {
  let word: string | undefined;
  for (const [piece, single, double, escaped] of line.matchAll(/'([^']*)'|"([^"]*)"|\\(.?)|[ \t]+|[^ \t'"\\]+|./gs)) {
    if (piece === "'" || piece === '"') {
      throw new Failure(
        `unmatched ${piece === "'" ? "single" : "double"} quote; by default quotes are special to xargs unless you use the -0 option`,
      );
    }
    if (!/^[ \t]/.test(piece) || (isWhole && word !== undefined))
      word = (word ?? "") + (single ?? double ?? escaped ?? piece);
    else if (word !== undefined) {
      yield word;
      word = undefined;
    }
  }
  if (word !== undefined) yield word;
}

/** The commands that are running. */
class Commands {
  readonly #tool: Tool;
  readonly #most: number;
  readonly #descriptors;
  #running: Process[] = [];

  constructor(tool: Tool, most: number, keepsInput: boolean) {
    const { files } = tool.process;
    this.#tool = tool;
    this.#most = most;
    this.#descriptors = files.descriptors();
    if (!keepsInput) this.#descriptors.set(0, files.get(files.open("/dev/null", O_RDONLY)));
  }

  *start(argv: readonly string[]): Task<void> {
    const { process } = this.#tool;
    const { processes, limits } = process;
    // Each command may need processes of its own, so running many side by side must not use them all up.
    while (this.#running.length > 0 && processes.length + 2 * this.#running.length + 3 > limits.maxProcesses) {
      yield* this.waitUntil(this.#running.length - 1);
    }
    this.#running.push(starting(argv[0] as string, () => process.spawn({ argv, descriptors: this.#descriptors })));
    yield* this.waitUntil(this.#most - 1);
  }

  *waitUntil(count: number): Task<void> {
    while (this.#running.length > count) {
      const hasEnded = ({ ending }: Process): boolean => ending !== undefined;
      yield { ready: (): boolean => this.#running.some(hasEnded) };
      for (const { ending, argv } of this.#running.filter(hasEnded)) {
        if (ending?.signal) throw new Failure(`${argv[0]}: terminated by signal ${ending.signal}`, 125);
        if (ending?.code === 255) throw new Failure(`${argv[0]}: exited with status 255; aborting`, 124);
        if (ending?.code) this.#tool.status = SOME_FAILED;
      }
      this.#running = this.#running.filter((child) => !hasEnded(child));
    }
  }
}

export const xargs = utility(function* (tool): Task<void> {
  const options = tool.options(SPEC);
  const countOf = (key: string, least = 1): number =>
    options.has(key)
      ? parseCount(options.get(key) as string, `invalid number for -${key} option`, least) || Infinity
      : Infinity;
  const template = options.operands.length > 0 ? options.operands : ["echo"];
  const mark = options.get("I") ?? (options.has("i") ? options.get("i") || "{}" : undefined);
  const [maxWords, maxLines] = mark === undefined ? [countOf("n"), countOf("L")] : [1, Infinity];
  const room = Math.min(countOf("s"), BATCH_LENGTH) - template.join(" ").length - 1;
  const delimiter =
    options.last("0", "d") === "0"
      ? "\0"
      : options.has("d")
        ? readEscapes(options.get("d") as string, "format").text
        : undefined;
  if (delimiter !== undefined && delimiter.length !== 1)
    throw new Failure(
      `Invalid input delimiter specification ${options.get("d")}: the delimiter must be a single character`,
    );
  const commands = new Commands(tool, options.has("P") ? countOf("P", 0) : 1, options.has("a"));
  const reader = tool.mustOpen(options.get("a") ?? "-");
  reader.delimiter = delimiter ?? "\n";
  let [batch, length, lines, hasRun] = [[] as string[], 0, 0, false];
  function* run(): Task<void> {
    if (mark !== undefined) tool.ensureRoom(length * template.join("").length);
    const argv =
      mark === undefined
        ? [...template, ...batch]
        : template.map((word, index) => (index === 0 ? word : word.replaceAll(mark, () => batch[0] as string)));
    [batch, length, lines, hasRun] = [[], 0, 0, true];
    if (options.has("t")) yield* tool.printError(`${argv.map(quotedIfNeeded).join(" ")}\n`);
    yield* commands.start(argv);
  }
  reading: for (
    let line = yield* reader.line();
    line !== undefined;
    line = reader.bufferedLine() ?? (yield* reader.line())
  ) {
    for (const word of delimiter === undefined ? wordsOf(line, mark !== undefined) : [line]) {
      if (word === options.get("E") && delimiter === undefined) break reading;
      if (word.length >= room) throw new Failure("argument line too long");
      if (length + word.length >= room && options.has("x")) throw new Failure("argument list too long");
      if (length + word.length >= room) yield* run();
      length += word.length + 1;
      if (batch.push(word) >= maxWords) yield* run();
      if (tool.spend(200)) yield* tool.pause();
    }
    if (batch.length > 0 && (delimiter !== undefined || /\S$/.test(line)) && ++lines >= maxLines) yield* run();
  }
  if (batch.length > 0 || (!hasRun && !options.has("r") && mark === undefined)) yield* run();
  yield* commands.waitUntil(0);
});
