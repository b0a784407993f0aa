import { bytesToHex, hexToBytes } from "@noble/hashes/utils.js";
import { joinBytes } from "../../../fs/content.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { decode, encode } from "../../kit/text.ts";
import { fatal, type GitFailure, unsupported } from "../failures.ts";
import { checkPath, entryBytes, foldersOf } from "../paths.ts";
import type { Session } from "../session.ts";
import { digestOf, piecesOf, sealed } from "./codec.ts";
import { type Entry, ID_BYTES, NO_ID, type Snapshot, viewOf } from "./formats.ts";

/** The common ancestor's version of a file, ours and theirs. */
export type Stages = readonly [base: Entry | undefined, ours: Entry | undefined, theirs: Entry | undefined];

const FIXED_BYTES = 62;
const EXTENDED = 0x4000;
const INTENT_TO_ADD = 0x2000;
const LONGEST_NAME = 0xfff;

/** What is staged. Each path is in one of the three collections. */
export class Index {
  files: Snapshot = new Map();
  readonly conflicts = new Map<string, Stages>();
  /** From `add -N`. */
  readonly intents: Snapshot = new Map();

  has(path: string): boolean {
    return this.files.has(path) || this.conflicts.has(path) || this.intents.has(path);
  }

  paths(): string[] {
    return [...this.files.keys(), ...this.conflicts.keys(), ...this.intents.keys()];
  }

  set(path: string, entry: Entry | undefined): void {
    for (const collection of [this.files, this.conflicts, this.intents]) collection.delete(path);
    if (entry) this.files.set(path, { mode: entry.mode, id: entry.id });
  }

  /** A file cannot also be a folder: whichever of the two is not in `added` goes. */
  dropClashes(added: ReadonlySet<string>): void {
    for (const path of this.paths()) {
      const above = foldersOf(path).find((folder) => this.has(folder));
      if (above !== undefined) this.set(added.has(above) ? path : above, undefined);
    }
  }

  stagesOf(path: string): [stage: number, entry: Entry][] {
    const entries = [this.files.get(path) ?? this.intents.get(path), ...(this.conflicts.get(path) ?? [])];
    return entries.flatMap((entry, stage): [number, Entry][] => (entry ? [[stage, entry]] : []));
  }
}

export function* parseIndex(git: Session, bytes: Uint8Array): Task<Index> {
  const [index, view, end] = [new Index(), viewOf(bytes), bytes.length - ID_BYTES];
  const corrupt = (): GitFailure => fatal("index file corrupt");
  if (end < 12 || decode(bytes.subarray(0, 4)) !== "DIRC") throw corrupt();
  const sum = bytesToHex(bytes.subarray(end));
  if (sum !== NO_ID && sum !== (yield* digestOf(git, piecesOf(bytes, 0, end)))) throw corrupt();
  if (![2, 3].includes(view.getUint32(4))) throw unsupported(`index version ${view.getUint32(4)}`);
  let at = 12;
  for (let left = view.getUint32(8); left > 0; left--) {
    if (at + FIXED_BYTES + 2 > end) throw corrupt();
    const flags = view.getUint16(at + 60);
    const more = flags & EXTENDED ? view.getUint16(at + FIXED_BYTES) : 0;
    if (flags & 0x8000 || more & ~INTENT_TO_ADD)
      throw unsupported("an index with assume-unchanged or skip-worktree files");
    const start = at + FIXED_BYTES + (flags & EXTENDED ? 2 : 0);
    const stop = bytes.indexOf(0, start);
    if (stop < 0) throw corrupt();
    const [path, stage] = [decode(bytes.subarray(start, stop)), (flags >> 12) & 3];
    const entry = { mode: view.getUint32(at + 24), id: bytesToHex(bytes.subarray(at + 40, at + 60)) };
    checkPath(path);
    git.hold(entryBytes(path));
    const stages = index.conflicts.get(path) ?? [undefined, undefined, undefined];
    if (stage > 0) index.conflicts.set(path, stages.with(stage - 1, entry) as unknown as Stages);
    else (more ? index.intents : index.files).set(path, entry);
    at += (stop - at + 8) & ~7;
    yield* git.work(2000);
  }
  // An extension whose name is in capitals is only a cache.
  for (; at + 8 <= end; at += 8 + view.getUint32(at + 4))
    if ((bytes[at] as number) > 0x5a) throw unsupported("a split or sparse index");
  return index;
}

/** It records no file times, so git compares contents the first time that it looks. */
export function* encodeIndex(git: Session, index: Index): Task<Uint8Array> {
  const head = joinBytes([encode("DIRC"), new Uint8Array(8)]);
  const pieces = [head];
  for (const path of yield* git.sorted(index.paths())) {
    checkPath(path);
    const [name, extra] = [encode(path), index.intents.has(path) ? 2 : 0];
    for (const [stage, { mode, id }] of index.stagesOf(path)) {
      const bytes = new Uint8Array((FIXED_BYTES + extra + name.length + 8) & ~7);
      const view = viewOf(bytes);
      view.setUint32(24, mode);
      bytes.set(hexToBytes(id), 40);
      view.setUint16(60, (extra && EXTENDED) | (stage << 12) | Math.min(name.length, LONGEST_NAME));
      if (extra) view.setUint16(FIXED_BYTES, INTENT_TO_ADD);
      bytes.set(name, FIXED_BYTES + extra);
      pieces.push(bytes);
    }
    yield* git.work(2000);
  }
  viewOf(head).setUint32(4, index.intents.size > 0 ? 3 : 2);
  viewOf(head).setUint32(8, pieces.length - 1);
  return yield* sealed(git, pieces);
}
