import { bytesToHex } from "@noble/hashes/utils.js";
import { EXECUTE } from "../../../fs/inode.ts";
import { decode, encode } from "../../kit/text.ts";
import { fatal } from "../failures.ts";

export const OBJECT_TYPES = ["commit", "tree", "blob", "tag"] as const;
export type ObjectType = (typeof OBJECT_TYPES)[number];

export interface GitObject {
  readonly type: ObjectType;
  readonly body: Uint8Array;
}

export const Mode = { FILE: 0o100644, PROGRAM: 0o100755, LINK: 0o120000, MODULE: 0o160000, TREE: 0o40000 } as const;
export const NO_ID = "0".repeat(40);
export const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
export const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
export const ID_BYTES = 20;

export interface Entry {
  readonly mode: number;
  readonly id: string;
  /** Set if the content is this file of the work tree, and may not be an object. */
  readonly file?: string;
}

/** Files by their path from the top. */
export type Snapshot = Map<string, Entry>;

export interface Person {
  readonly name: string;
  readonly email: string;
  readonly seconds: number;
  readonly zone: string;
}

export interface Commit {
  readonly id: string;
  readonly tree: string;
  readonly parents: readonly string[];
  readonly author: Person;
  readonly committer: Person;
  readonly message: string;
}

export interface Tag {
  readonly target: string;
  readonly name: string;
  readonly tagger: Person;
  readonly message: string;
}

export const isId = (text: string): boolean => /^[\da-f]{40}$/.test(text);
export const isRegular = (mode: number): boolean => mode >> 12 === Mode.FILE >> 12;
export const isSameEntry = (left?: Entry, right?: Entry): boolean =>
  left?.id === right?.id && left?.mode === right?.mode;
export const spellMode = (mode: number): string => mode.toString(8).padStart(6, "0");
export const typeOfMode = (mode: number): ObjectType =>
  mode === Mode.TREE ? "tree" : mode === Mode.MODULE ? "commit" : "blob";
export const spellPerson = ({ name, email, seconds, zone }: Person): string => `${name} <${email}> ${seconds} ${zone}`;
export const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** The first paragraph of a message, on one line, and the rest. */
export function splitMessage(message: string): [subject: string, body: string] {
  const [first = "", rest = ""] = message.replace(/^\n+/, "").split(/\n\n+(.*)/s);
  return [first.trimEnd().replaceAll("\n", " "), rest];
}

export const subjectOf = ({ message }: { readonly message: string }): string => splitMessage(message)[0];

function parsePerson(text = ""): Person {
  const [open, close] = [text.indexOf("<"), text.lastIndexOf(">")];
  const [, seconds = "0", zone = "+0000"] = /^ (\d{1,12}) ([+-]\d{4})/.exec(text.slice(close + 1)) ?? [];
  return { name: text.slice(0, open).trim(), email: text.slice(open + 1, close), seconds: Number(seconds), zone };
}

function splitFields(body: Uint8Array): [field: (name: string) => string[], message: string] {
  const [head = "", message = ""] = decode(body).split(/\n\n(.*)/s);
  const lines = head.split("\n");
  return [
    (name) => lines.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1)),
    message,
  ];
}

export function parseCommit(id: string, body: Uint8Array): Commit {
  const [field, message] = splitFields(body);
  const [tree = "", parents] = [field("tree")[0], field("parent")];
  if (![tree, ...parents].every(isId)) throw fatal(`commit ${id} is corrupt`);
  return {
    id,
    tree,
    parents,
    author: parsePerson(field("author")[0]),
    committer: parsePerson(field("committer")[0]),
    message,
  };
}

export function encodeCommit({ tree, parents, author, committer, message }: Omit<Commit, "id">): Uint8Array {
  const head = [`tree ${tree}`, ...parents.map((id) => `parent ${id}`), `author ${spellPerson(author)}`];
  return encode(`${head.join("\n")}\ncommitter ${spellPerson(committer)}\n\n${message}`);
}

export function parseTag(id: string, body: Uint8Array): Tag {
  const [field, message] = splitFields(body);
  const [target = ""] = field("object");
  if (!isId(target)) throw fatal(`tag ${id} is corrupt`);
  return { target, name: field("tag")[0] ?? "", tagger: parsePerson(field("tagger")[0]), message };
}

export function* parseTree(id: string, body: Uint8Array): Generator<[name: string, entry: Entry]> {
  for (let at = 0; at < body.length; ) {
    const end = body.indexOf(0, at);
    const [, digits, name] = /^([0-7]{5,6}) (.+)$/s.exec(decode(body.subarray(at, Math.max(at, end)))) ?? [];
    at = end + 1 + ID_BYTES;
    if (!digits || !name || at > body.length) throw fatal(`tree ${id} is corrupt`);
    const given = Number.parseInt(digits, 8);
    const mode = isRegular(given) ? (given & EXECUTE ? Mode.PROGRAM : Mode.FILE) : given & 0o170000;
    if (!Object.values<number>(Mode).includes(mode)) throw fatal(`tree ${id} is corrupt`);
    yield [name, { mode, id: bytesToHex(body.subarray(end + 1, at)) }];
  }
}
