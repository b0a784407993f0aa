import { ErrnoError } from "../../../fs/errno.ts";
import { basename, dirname, isWithin, resolvePath } from "../../../fs/paths.ts";

export const STANDARD_LIBRARY = "/usr/lib/python3.14";
export const TIME_ZONES = "/usr/share/zoneinfo";
const MOUNTS = [STANDARD_LIBRARY, TIME_ZONES];

/** Far from the tree's own numbers. */
const FIRST_INO = 2 ** 40;

/**
 * An archive is the length of its index as four bytes, the index as JSON, and then each file deflated on its own.
 * Offsets count from the end of the index.
 */
export type ArchiveIndex = [path: string, offset: number, packedBytes: number, size: number][];

export interface LibraryEntry {
  readonly path: string;
  readonly ino: number;
  readonly size: number;
  /** A file's. */
  readonly packed?: Uint8Array;
  /** A folder's. */
  readonly children?: Map<string, LibraryEntry>;
}

/** The files that come with Python. They are in no sandbox's tree, so they cost no disk and are in no snapshot. */
export class Library {
  readonly #entries = new Map<string, LibraryEntry>();

  constructor(archive: Uint8Array) {
    const indexEnd = 4 + new DataView(archive.buffer, archive.byteOffset).getUint32(0, true);
    const index: ArchiveIndex = JSON.parse(new TextDecoder().decode(archive.subarray(4, indexEnd)));
    for (const [path, offset, packedBytes, size] of index) {
      this.#add({ path, size, packed: archive.subarray(indexEnd + offset, indexEnd + offset + packedBytes) });
    }
  }

  /** Whether the path is within one of the library's own folders. */
  covers(path: string): boolean {
    return path.startsWith("/usr/") && MOUNTS.some((mount) => isWithin(mount, resolvePath("/", path)));
  }

  /** Undefined when the path is outside the library. */
  find(path: string): LibraryEntry | undefined {
    if (!this.covers(path)) return undefined;
    const entry = this.#entries.get(resolvePath("/", path));
    if (!entry) throw new ErrnoError("ENOENT");
    return entry;
  }

  #add(fields: Omit<LibraryEntry, "ino">): LibraryEntry {
    const entry = { ...fields, ino: FIRST_INO + this.#entries.size };
    const path = dirname(entry.path);
    this.#entries.set(entry.path, entry);
    if (MOUNTS.includes(entry.path)) return entry;
    const folder = this.#entries.get(path) ?? this.#add({ path, size: 4096, children: new Map() });
    folder.children?.set(basename(entry.path), entry);
    return entry;
  }
}
