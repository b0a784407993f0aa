import { basename, dirname } from "../../../fs/paths.ts";

export const STANDARD_LIBRARY = "/usr/lib/python3.14";
export const TIME_ZONES = "/usr/share/zoneinfo";
export const MOUNTS: readonly string[] = [STANDARD_LIBRARY, TIME_ZONES];

/** Far from the tree's own numbers. */
const FIRST_INO = 2 ** 40;
const INOS_PER_LIBRARY = 2 ** 20;

/**
 * An archive is the length of its index as four bytes, the index as JSON, and then each file deflated on its own.
 * Offsets count from the end of the index.
 */
export type ArchiveIndex = [path: string, offset: number, packedBytes: number, size: number, part?: Part][];

/** Another archive, which has a file that this one only lists. See parts.ts. */
export type Part = "python-modules" | "python-sources";

export interface LibraryEntry {
  readonly path: string;
  readonly ino: number;
  readonly size: number;
  /** A file's: deflated, unless it `isStored`. Unset if it is in a `part`. */
  readonly packed?: Uint8Array;
  readonly isStored?: boolean;
  readonly part?: Part | undefined;
  /** A shared library's. See `PackageInfo.isOfficial`. */
  readonly bindsLazily?: boolean;
  /** A folder's. */
  readonly children?: Map<string, LibraryEntry>;
}

export type PackedFile = Omit<LibraryEntry, "ino" | "children">;

export function readArchive(archive: Uint8Array): PackedFile[] {
  const indexEnd = 4 + new DataView(archive.buffer, archive.byteOffset).getUint32(0, true);
  const index: ArchiveIndex = JSON.parse(new TextDecoder().decode(archive.subarray(4, indexEnd)));
  return index.map(([path, offset, packedBytes, size, part]) => ({
    path,
    size,
    part,
    packed: part ? undefined : archive.subarray(indexEnd + offset, indexEnd + offset + packedBytes),
  }));
}

/** Files that come with Python or with a package. They are in no sandbox's tree, so they cost no disk and are in no snapshot. */
export class Library {
  readonly hasNativeCode: boolean;
  readonly #entries = new Map<string, LibraryEntry>();
  readonly #firstIno: number;

  /** Each library of a process must have a `number` of its own. */
  constructor(files: readonly PackedFile[], number = 0) {
    this.hasNativeCode = files.some(({ path }) => path.endsWith(".so"));
    this.#firstIno = FIRST_INO + number * INOS_PER_LIBRARY;
    for (const file of files) this.#add(file);
  }

  /** Takes an absolute path in its plainest form. */
  get(path: string): LibraryEntry | undefined {
    return this.#entries.get(path);
  }

  #add(fields: Omit<LibraryEntry, "ino">): LibraryEntry {
    const entry = { ...fields, ino: this.#firstIno + this.#entries.size };
    const path = dirname(entry.path);
    this.#entries.set(entry.path, entry);
    if (MOUNTS.includes(entry.path)) return entry;
    const folder = this.#entries.get(path) ?? this.#add({ path, size: 4096, children: new Map() });
    folder.children?.set(basename(entry.path), entry);
    return entry;
  }
}
