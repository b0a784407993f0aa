import { EMPTY_CONTENT, writeContent } from "../../fs/content.ts";
import { EMPTY_DIRECTORY, type Inode, timesAt } from "../../fs/inode.ts";

// Built-in programs are not in the tree, so that no snapshot carries them. But scripts look for them in /bin and
// /usr/bin, so where the tree has nothing at such a path, a process sees a stand-in.

const BIN_PATH = /^(?:\/usr)?\/bin(?:\/([^/]*))?$/;
/** Far above any that a sandbox's tree gives out. */
const FIRST_INO = 2 ** 31;
const METADATA = { mode: 0o555, times: timesAt(0), links: [{ parent: 0, name: "" }] };

/** The folder of which this path names an entry, or the folder itself. */
export const binFolderOf = (path: string): string | undefined =>
  BIN_PATH.test(path) ? path.slice(0, path.indexOf("/bin") + "/bin".length) : undefined;

/** Not by its number, since the C compiler's private tree has high ones too. */
export const isStandIn = ({ links }: Inode): boolean => links === METADATA.links;

/** A program's is a script that runs it, so a copy or a link works too. */
export function standInAt(path: string, programs: readonly string[]): Inode | undefined {
  const [isBinPath, name] = BIN_PATH.exec(path) ?? [];
  if (!isBinPath) return undefined;
  if (!name) return { ino: FIRST_INO, ...METADATA, ...EMPTY_DIRECTORY };
  const index = programs.indexOf(name);
  const script = new TextEncoder().encode(`#!/bin/sh\nexec '/usr/bin/${name}' "$@"\n`);
  if (index < 0) return undefined;
  return { ino: FIRST_INO + 1 + index, ...METADATA, kind: "file", content: writeContent(EMPTY_CONTENT, 0, script) };
}
