import { blake2b } from "@noble/hashes/blake2.js";
import { md5, sha1 } from "@noble/hashes/legacy.js";
import { sha224, sha256, sha384, sha512 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import type { Program, Task } from "../../worker/syscalls.ts";
import { quoteIfNeeded, UsageFailure } from "../kit/messages.ts";
import { type Options, parseChoice } from "../kit/options.ts";
import type { Reader } from "../kit/reader.ts";
import { type Tool, utility } from "../kit/tool.ts";

interface Algorithm {
  readonly outputLen: number;
  create(): { update(bytes: Uint8Array): unknown; digest(): Uint8Array };
}

const BYTE_UNITS = 15;

function* digestOf(tool: Tool, algorithm: Algorithm, reader: Reader): Task<string> {
  const hash = algorithm.create();
  for (let bytes = yield* reader.bytes(); bytes; bytes = yield* reader.bytes()) {
    tool.spend(BYTE_UNITS * bytes.length);
    hash.update(bytes);
  }
  return bytesToHex(hash.digest());
}

function* verify(tool: Tool, options: Options, tag: string, algorithm: Algorithm, list: Reader): Task<void> {
  const counts = { listed: 0, verified: 0, malformed: 0, unread: 0, wrong: 0 };
  const isSilent = options.has("status");
  for (let line = yield* list.line(); line !== undefined; line = yield* list.line()) {
    if (line === "" || line.startsWith("#")) continue;
    const tagged = /^\\?(\w+) \((.*)\) = ([\da-f]+)\r?$/i.exec(line);
    const [expected, given] =
      tagged?.[1] === tag ? [tagged[3], tagged[2]] : (/^\s*\\?([\da-f]+) [ *]?(.+?)\r?$/i.exec(line) ?? []).slice(1);
    if (expected?.length !== 2 * algorithm.outputLen || !given) {
      counts.malformed++;
      continue;
    }
    counts.listed++;
    const name = line.startsWith("\\")
      ? given.replace(/\\(.)/g, (_, letter) => (letter === "n" ? "\n" : letter))
      : given;
    if (options.has("ignore-missing") && !tool.process.files.kindOf(name)) continue;
    let actual: string | undefined;
    yield* tool.eachInput([name], function* (reader: Reader): Task<void> {
      actual = yield* digestOf(tool, algorithm, reader);
    });
    const isRight = actual === expected.toLowerCase();
    counts[isRight ? "verified" : actual ? "wrong" : "unread"]++;
    if (!(isSilent || (isRight && options.has("quiet"))))
      yield* tool.print(`${name}: ${isRight ? "OK" : actual ? "FAILED" : "FAILED open or read"}\n`);
  }
  const listName = list.name === "-" ? "'standard input'" : quoteIfNeeded(list.name);
  if (counts.listed === 0) return yield* tool.complain(`${listName}: no properly formatted checksum lines found`);
  for (const [count, one, many] of [
    [counts.malformed, "line is improperly formatted", "lines are improperly formatted"],
    [counts.unread, "listed file could not be read", "listed files could not be read"],
    [counts.wrong, "computed checksum did NOT match", "computed checksums did NOT match"],
  ] as const)
    if (count > 0 && !isSilent) yield* tool.warn(`WARNING: ${count} ${count === 1 ? one : many}`);
  if (counts.verified === 0 && options.has("ignore-missing")) yield* tool.complain(`${listName}: no file was verified`);
  if (counts.wrong > 0 || (counts.malformed > 0 && options.has("strict"))) tool.status = 1;
}

const SPEC = "b|binary c|check tag t|text z|zero ignore-missing quiet status strict";

function* sum(tool: Tool, options: Options, tag: string, algorithm: Algorithm): Task<void> {
  const misplaced = !options.has("c") && options.last("ignore-missing", "quiet", "status", "strict");
  if (misplaced) throw new UsageFailure(`the --${misplaced} option is meaningful only when verifying checksums`);
  yield* tool.eachInput(options.operands, function* (reader: Reader): Task<void> {
    if (options.has("c")) return yield* verify(tool, options, tag, algorithm, reader);
    const digest = yield* digestOf(tool, algorithm, reader);
    const name = options.has("z") ? reader.name : reader.name.replaceAll("\\", "\\\\").replaceAll("\n", "\\n");
    const line = options.has("tag")
      ? `${tag} (${name}) = ${digest}`
      : `${digest} ${options.last("b", "t") === "b" ? "*" : " "}${name}`;
    yield* tool.print(`${name === reader.name ? "" : "\\"}${line}${options.has("z") ? "\0" : "\n"}`);
  });
}

const summing = (tag: string, algorithm: Algorithm): Program =>
  utility((tool: Tool) => sum(tool, tool.options(SPEC), tag, algorithm));

const SHAS = { "1": sha1, "224": sha224, "256": sha256, "384": sha384, "512": sha512 };

const shasum = utility((tool: Tool) => {
  const options = tool.options(`a|algorithm= ${SPEC}`);
  const bits = parseChoice(options.get("a") ?? "1", "--algorithm", Object.keys(SHAS) as (keyof typeof SHAS)[]);
  return sum(tool, options, `SHA${bits}`, SHAS[bits]);
});

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 24;
  for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc < 0 ? 0x04c11db7 : 0);
  return crc;
});

const addToCrc = (crc: number, byte: number): number => (crc << 8) ^ (CRC_TABLE[(crc >>> 24) ^ byte] as number);

const cksum = utility(function* (tool: Tool): Task<void> {
  const { operands } = tool.options("");
  yield* tool.eachInput(operands, function* (reader: Reader): Task<void> {
    let [crc, size] = [0, 0];
    for (let bytes = yield* reader.bytes(); bytes; bytes = yield* reader.bytes()) {
      tool.spend(BYTE_UNITS * bytes.length);
      crc = bytes.reduce(addToCrc, crc);
      size += bytes.length;
    }
    for (let rest = size; rest > 0; rest = Math.floor(rest / 256)) crc = addToCrc(crc, rest % 256);
    yield* tool.print(`${~crc >>> 0} ${size}${operands.length > 0 ? ` ${reader.name}` : ""}\n`);
  });
});

export const checksums: Readonly<Record<string, Program>> = {
  cksum,
  shasum,
  b2sum: summing("BLAKE2b", blake2b),
  md5sum: summing("MD5", md5),
  sha1sum: summing("SHA1", sha1),
  sha224sum: summing("SHA224", sha224),
  sha256sum: summing("SHA256", sha256),
  sha384sum: summing("SHA384", sha384),
  sha512sum: summing("SHA512", sha512),
};
