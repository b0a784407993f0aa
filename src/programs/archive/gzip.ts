import { attempt } from "../../fs/errno.ts";
import type { Stat } from "../../fs/inode.ts";
import { done, type Task } from "../../worker/syscalls.ts";
import { orComplain, timesOf } from "../coreutils/files/copy.ts";
import { lastName, statOrNothing, walk } from "../coreutils/files/walk.ts";
import { Failure, orFail } from "../kit/messages.ts";
import type { Options } from "../kit/options.ts";
import type { Reader } from "../kit/reader.ts";
import { asBytes } from "../kit/text.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { deflating, Input, inflating, pump, type Sink, type Source, writingTo } from "./streams.ts";

const SPEC = `c|stdout|to-stdout d|decompress|uncompress f|force k|keep l|list n|no-name q|quiet r|recursive S|suffix= t|test
  v|verbose # fast best`;
const WARNING = 2;

class Gzip {
  readonly #tool: Tool;
  readonly #options: Options;
  readonly #expands: boolean;
  readonly #prints: boolean;
  readonly #suffix: string;

  constructor(tool: Tool, options: Options) {
    this.#tool = tool;
    this.#options = options;
    this.#expands = tool.name !== "gzip" || options.has("d", "t", "l");
    this.#prints = tool.name === "zcat" || options.has("c");
    this.#suffix = options.get("S") ?? ".gz";
  }

  /** Returns the sizes of the packed and the plain bytes. */
  *#convert(reader: Reader, output: Sink, stat?: Stat): Task<[number, number]> {
    const [tool, options] = [this.#tool, this.#options];
    const name = stat ? reader.name : "stdin";
    let [read, written] = [0, 0];
    const input = new Input(function* (): ReturnType<Source> {
      const bytes = yield* reader.bytes();
      read += bytes?.length ?? 0;
      return bytes;
    });
    const sink: Sink = (bytes) => {
      written += bytes?.length ?? 0;
      return output(bytes);
    };
    if (this.#expands) {
      const isGzip = yield* input.isGzip();
      if (!isGzip && !(this.#prints && options.has("f")))
        throw new Failure(`${name}: ${read === 0 ? "unexpected end of file" : "not in gzip format"}`);
      yield* pump(isGzip ? inflating(tool, input, name) : () => input.some(), sink);
      return [read, written];
    }
    const level = { fast: 1, best: 9 }[options.last("#", "fast", "best") ?? ""] ?? Number(options.get("#") ?? 6);
    if (level < 1 || level > 9) throw new Failure(`invalid compression level ${level}`);
    const header =
      stat && !options.has("n") ? { name: asBytes(lastName(name)), time: Math.floor(stat.mtimeMs / 1000) } : {};
    yield* pump(() => input.some(), deflating(tool, sink, level, header));
    return [written, read];
  }

  *#skip(message: string): Task<void> {
    this.#tool.status ||= WARNING;
    if (!this.#options.has("q")) yield* this.#tool.warn(message);
  }

  #targetOf(path: string): string | undefined {
    const suffix = this.#suffix;
    if (!this.#expands) return path.endsWith(suffix) && !this.#options.has("f") ? undefined : path + suffix;
    return path.endsWith(suffix)
      ? path.slice(0, -suffix.length)
      : path.endsWith(".tgz")
        ? `${path.slice(0, -3)}tar`
        : undefined;
  }

  *handle(path: string, stat?: Stat): Task<void> {
    const [tool, options] = [this.#tool, this.#options];
    const { files } = tool.process;
    if (stat?.kind === "directory")
      return options.has("r") ? undefined : yield* this.#skip(`${path} is a directory -- ignored`);
    const replaces = stat && !this.#prints && !options.has("t", "l");
    const target = this.#targetOf(path);
    if (replaces && target === undefined) {
      if (options.has("r")) return;
      return yield* this.#expands
        ? this.#skip(`${path}: unknown suffix -- ignored`)
        : tool.warn(`${path} already has ${this.#suffix} suffix -- unchanged`);
    }
    if (replaces && statOrNothing(tool, target as string, false) && !options.has("f"))
      return yield* this.#skip(`${target} already exists;\tnot overwritten`);
    const reader = tool.mustOpen(path);
    const writer = replaces ? orFail(target as string, () => tool.create(target as string)) : tool.out;
    try {
      const [packed, plain] = yield* this.#convert(
        reader,
        options.has("t", "l") ? () => done(undefined) : writingTo(writer),
        stat,
      );
      const overhead =
        18 + (stat && !options.has("n") ? lastName(this.#expands ? (target ?? "") : path).length + 1 : 0);
      const ratio = `${(plain === 0 ? 0 : (100 * (plain - packed + overhead)) / plain).toFixed(1).padStart(5)}%`;
      if (options.has("l"))
        yield* tool.print(`${`${packed}`.padStart(19)} ${`${plain}`.padStart(19)} ${ratio} ${target ?? "stdout"}\n`);
      else if (options.has("v"))
        yield* tool.printError(
          `${path}:\t${options.has("t") ? " OK" : ratio}${replaces ? ` -- ${options.has("k") ? "created" : "replaced with"} ${target}` : ""}\n`,
        );
    } catch (error) {
      if (replaces) attempt(() => files.unlink(target as string));
      throw error;
    } finally {
      reader.close();
      if (replaces) yield* tool.close(writer);
    }
    if (replaces) files.setAttributes(target as string, { mode: stat.mode, ...timesOf(stat) });
    if (replaces && !options.has("k")) orFail(path, () => files.unlink(path));
  }

  /** A name to expand may leave its suffix out. */
  pathOf(name: string): string {
    return this.#expands && !statOrNothing(this.#tool, name) && !name.endsWith(this.#suffix)
      ? name + this.#suffix
      : name;
  }
}

/** Also `gunzip` and `zcat`. */
export const gzip = utility(function* (tool): Task<void> {
  const options = tool.options(SPEC);
  const program = new Gzip(tool, options);
  if (options.has("l")) tool.out.write("         compressed        uncompressed  ratio uncompressed_name\n");
  for (const name of options.operands.length > 0 ? options.operands : ["-"]) {
    if (name === "-") yield* orComplain(tool, program.handle(name));
    else {
      yield* walk(tool, program.pathOf(name), {
        follows: "named",
        describe: (path) => path,
        *enter({ path, stat }): Task<boolean> {
          if (stat.kind !== "symlink") yield* orComplain(tool, program.handle(path, stat));
          return options.has("r");
        },
      });
    }
  }
});
