import { BODYLESS } from "../../fs/archive/record-types.ts";
import { joinBytes } from "../../fs/content.ts";
import { USER_ID } from "../../fs/inode.ts";
import type { Task } from "../../worker/syscalls.ts";
import { USER_NAME } from "../kit/identity.ts";
import { Failure } from "../kit/messages.ts";
import { decode, encode } from "../kit/text.ts";
import type { Input } from "./streams.ts";

export interface Member {
  name: string;
  /** "0" is a file, "1" a hard link, "2" a symbolic link and "5" a folder. */
  type: string;
  mode: number;
  size: number;
  seconds: number;
  target: string;
  owner: string;
}

export const BLOCK = 512;
const NAME_BYTES = 100;
/** Of a long name, or of a set of pax records. */
const MAX_EXTENSION_BYTES = 1 << 20;

export const paddingOf = (size: number): number => (BLOCK - (size % BLOCK)) % BLOCK;

/** The field of the checksum counts as blanks. */
const checksumOf = (block: Uint8Array): number =>
  block.reduce((sum, byte, at) => sum + (at >= 148 && at < 156 ? 32 : byte), 0);

function headerBlock({ name, type, mode, size, seconds, target }: Member): Uint8Array {
  const block = new Uint8Array(BLOCK);
  const put = (at: number, text: string): void => block.set(encode(text).subarray(0, NAME_BYTES), at);
  const octal = (at: number, digits: number, value: number): void =>
    put(at, value.toString(8).padStart(digits, "0").slice(-digits));
  put(0, name);
  octal(100, 7, mode);
  for (const at of [108, 116]) octal(at, 7, USER_ID);
  octal(124, 11, size);
  octal(136, 11, Math.max(0, seconds));
  put(156, type);
  put(157, target);
  put(257, "ustar  ");
  for (const at of [265, 297]) put(at, USER_NAME);
  octal(148, 6, checksumOf(block));
  put(155, " ");
  return block;
}

/** In GNU's format, where a long name is a member of its own before the real one. */
export function encodeHeader(member: Member): Uint8Array {
  const extensions = Object.entries({ K: member.target, L: member.name }).flatMap(([type, text]) => {
    const bytes = encode(`${text}\0`);
    if (bytes.length <= NAME_BYTES + 1) return [];
    const header = headerBlock({
      ...member,
      name: "././@LongLink",
      type,
      mode: 0o644,
      size: bytes.length,
      seconds: 0,
      target: "",
    });
    return [header, bytes, new Uint8Array(paddingOf(bytes.length))];
  });
  return joinBytes([...extensions, headerBlock(member)]);
}

const textOf = (bytes: Uint8Array): string => decode(bytes).split("\0", 1)[0] as string;

function decodeHeader(block: Uint8Array): Member {
  const text = (at: number, length: number): string => textOf(block.subarray(at, at + length));
  const number = (at: number, length: number): number => {
    if (block[at] === 0x80) return block.subarray(at + 1, at + length).reduce((value, byte) => value * 256 + byte, 0);
    return Math.abs(Number.parseInt(text(at, length), 8)) || 0;
  };
  if (block.length < BLOCK || number(148, 8) !== checksumOf(block))
    throw new Failure("This does not look like a tar archive");
  const prefix = text(257, 6) === "ustar" ? text(345, 155) : "";
  const name = (prefix && `${prefix}/`) + text(0, NAME_BYTES);
  const type = text(156, 1).replace(/^[07]?$/, name.endsWith("/") ? "5" : "0");
  const owner = `${text(265, 32) || number(108, 8)}/${text(297, 32) || number(116, 8)}`;
  return {
    name,
    type,
    mode: number(100, 8) & 0o7777,
    size: number(124, 12),
    seconds: number(136, 12),
    target: text(157, NAME_BYTES),
    owner,
  };
}

function readRecords(bytes: Uint8Array, into: Partial<Member>): void {
  for (let at = 0; at < bytes.length; ) {
    const length = Number.parseInt(decode(bytes.subarray(at, at + 8)), 10);
    const [, key, value = ""] = /^\d+ ([^=]+)=(.*)\n$/s.exec(decode(bytes.subarray(at, at + length))) ?? [];
    if (!key || (key === "size" && !/^\d+$/.test(value))) throw new Failure("Malformed extended header");
    // Its bytes are a map and the parts that are not holes, and would pass for the file itself.
    if (key.startsWith("GNU.sparse.")) throw new Failure("Sparse members are not supported in this sandbox");
    if (key === "path" || key === "linkpath") into[key === "path" ? "name" : "target"] = value;
    if (key === "size" || key === "mtime") into[key === "size" ? "size" : "seconds"] = Number(value) || 0;
    at += length;
  }
}

/** The next member, whose bytes and their padding follow. Undefined at the end. */
export function* readHeader(input: Input): Task<Member | undefined> {
  for (const changes: Partial<Member> = {}; ; ) {
    const block = yield* input.exactly(BLOCK);
    if (!block.some(Boolean)) return undefined;
    const member = decodeHeader(block);
    if (!"LKxg".includes(member.type))
      return { ...member, ...changes, ...(BODYLESS.includes(member.type) && { size: 0 }) };
    if (member.size > MAX_EXTENSION_BYTES) throw new Failure("Extended header is too large");
    const bytes = (yield* input.exactly(member.size + paddingOf(member.size))).subarray(0, member.size);
    if (member.type === "x") readRecords(bytes, changes);
    else if (member.type !== "g") changes[member.type === "L" ? "name" : "target"] = textOf(bytes);
  }
}
