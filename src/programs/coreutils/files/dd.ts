import { O_APPEND, O_CREAT, O_EXCL, O_RDONLY, O_WRONLY } from "../../../fs/open-flags.ts";
import { InodeFile, type Task } from "../../../worker/syscalls.ts";
import { Failure, orFail, quoteName, quoteWord, strerror, UsageFailure } from "../../kit/messages.ts";
import { parseSize } from "../../kit/options.ts";
import { type Tool, utility } from "../../kit/tool.ts";
import { CHUNK_BYTES, writeAll } from "../../kit/writer.ts";

const CHOICES: ReadonlyMap<string, RegExp | undefined> = new Map(
  Object.entries({
    ...{
      if: undefined,
      of: undefined,
      bs: undefined,
      ibs: undefined,
      obs: undefined,
      count: undefined,
      skip: undefined,
      seek: undefined,
    },
    conv: /^(notrunc|nocreat|excl|ucase|lcase|swab|sync|fsync|fdatasync)$/,
    iflag: /^(fullblock|count_bytes|skip_bytes)$/,
    oflag: /^(append|seek_bytes|sync|dsync)$/,
    status: /^(none|noxfer|progress)$/,
  }),
);

/** The operands, with each word of `conv` and the flags as a key of its own. */
function readOperands(tool: Tool): Map<string, string> {
  const given = new Map<string, string>();
  for (const word of tool.options("").operands) {
    const [, key = "", value = ""] = /^(\w+)=(.*)$/s.exec(word) ?? [];
    if (!CHOICES.has(key)) throw new UsageFailure(`unrecognized operand ${quoteWord(word)}`);
    const choices = CHOICES.get(key);
    if (!choices) given.set(key, value);
    for (const choice of choices ? value.split(",") : []) {
      if (!choices?.test(choice))
        throw new UsageFailure(`invalid ${key === "conv" ? "conversion" : key}: ${quoteWord(choice)}`);
      given.set(`${key}=${choice}`, "");
    }
  }
  return given;
}

function convert(bytes: Uint8Array, given: ReadonlyMap<string, string>): void {
  const first = given.has("conv=ucase") ? 97 : given.has("conv=lcase") ? 65 : undefined;
  if (first) for (const [at, byte] of bytes.entries()) if (byte >= first && byte < first + 26) bytes[at] = byte ^ 32;
  if (given.has("conv=swab")) for (let at = 1; at < bytes.length; at += 2) bytes.subarray(at - 1, at + 1).reverse();
}

function describeBytes(bytes: number, base: number): string {
  const power = Math.floor(Math.log(bytes || 1) / Math.log(base) + 1e-9);
  const size = bytes / base ** power;
  return `${size.toFixed(size < 9.95 ? 1 : 0)} ${(base === 1000 ? ["B", "kB", "MB", "GB", "TB"] : ["B", "KiB", "MiB", "GiB", "TiB"])[power]}`;
}

export const dd = utility(function* (tool): Task<void> {
  const { process } = tool;
  const { files } = process;
  const given = readOperands(tool);
  const numberOf = (key: string): number | undefined =>
    given
      .get(key)
      ?.split("x")
      .reduce((product, text) => product * parseSize(text.replace(/(?<=\d)[cB]$/, ""), "invalid number"), 1);
  const [inSize, outSize] = ["ibs", "obs"].map((key) => numberOf("bs") ?? numberOf(key) ?? 512) as [number, number];
  if (inSize === 0 || outSize === 0) throw new Failure("invalid number: ‘0’");
  const isBytes = (key: string): boolean =>
    given.has(`${key === "seek" ? "o" : "i"}flag=${key}_bytes`) || /\dB$/.test(given.get(key) ?? "");
  const open = (key: string, fd: number, flags: number): number => {
    const path = given.get(key);
    return path === undefined ? fd : orFail(`failed to open ${quoteName(path)}`, () => files.open(path, flags));
  };
  const input = files.get(open("if", 0, O_RDONLY));
  const outFd = open(
    "of",
    1,
    O_WRONLY |
      (given.has("conv=nocreat") ? 0 : O_CREAT) |
      (given.has("conv=excl") ? O_EXCL : 0) |
      (given.has("oflag=append") ? O_APPEND : 0),
  );
  const output = files.get(outFd);
  const seek = (numberOf("seek") ?? 0) * (isBytes("seek") ? 1 : outSize);
  let skip = (numberOf("skip") ?? 0) * (isBytes("skip") ? 1 : inSize);
  if (input instanceof InodeFile) [input.offset, skip] = [input.offset + skip, 0];
  if (output instanceof InodeFile) output.offset += seek;
  else if (seek > 0) throw new Failure("'standard output': cannot seek: Illegal seek");
  if (given.has("of") && !given.has("conv=notrunc") && output.stat().kind === "file")
    orFail("failed to truncate", () => files.truncate(outFd, seek));
  const buffer = new Uint8Array(tool.claim(inSize));
  const count = numberOf("count") ?? Infinity;
  let [whole, partial, total, verb] = [0, 0, 0, "reading"];
  const startMs = process.clock.monotonicMs();
  function* readBlock(size: number): Task<number> {
    for (let used = 0; ; ) {
      const wanted = Math.min(size - used, CHUNK_BYTES);
      const got = yield* input.read(buffer.subarray(used, used + wanted), null);
      used += got;
      if (tool.spend(500 + got)) yield* tool.pause();
      if (got === 0 || used === size || !(given.has("iflag=fullblock") || (got === wanted && input.readable())))
        return used;
    }
  }
  try {
    for (let got = 1; skip > 0 && got > 0; skip -= got) got = yield* readBlock(Math.min(skip, inSize));
    while ((isBytes("count") ? total : whole + partial) < count) {
      verb = "reading";
      const got = yield* readBlock(isBytes("count") ? Math.min(inSize, count - total) : inSize);
      if (got === 0) break;
      if (got === inSize) whole++;
      else partial++;
      const block = given.has("conv=sync") ? buffer.fill(0, got) : buffer.subarray(0, got);
      convert(block, given);
      verb = "writing";
      yield* writeAll(process, output, block);
      total += block.length;
    }
  } catch (error) {
    yield* tool.complain(
      `error ${verb} ${quoteName(given.get(verb === "reading" ? "if" : "of") ?? "standard stream")}: ${strerror(error)}`,
    );
  }
  if (given.has("status=none")) return;
  const written =
    given.has("bs") && !given.has("conv=sync")
      ? `${whole}+${partial}`
      : `${Math.floor(total / outSize)}+${+(total % outSize > 0)}`;
  const seconds = Math.max(process.clock.monotonicMs() - startMs, 0.001) / 1000;
  const sizes = [1000, 1024].filter((base) => total >= base).map((base) => describeBytes(total, base));
  const transfer = `${total} byte${total === 1 ? "" : "s"} ${sizes.length > 0 ? `(${sizes.join(", ")}) ` : ""}copied, ${Number(seconds.toPrecision(6))} s, ${describeBytes(Math.round(total / seconds), 1000)}/s\n`;
  yield* tool.printError(
    `${whole}+${partial} records in\n${written} records out\n${given.has("status=noxfer") ? "" : transfer}`,
  );
});
