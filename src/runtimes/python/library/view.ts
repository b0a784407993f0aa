import { inflateRaw } from "pako";
import { ErrnoError } from "../../../fs/errno.ts";
import { isWithin, resolvePath } from "../../../fs/paths.ts";
import { type Library, type LibraryEntry, MOUNTS, type PackedFile } from "./library.ts";

/** Each import looks for files that are not there, and a new error would walk the engine's deep stack for its trace. */
const NOT_FOUND = new ErrnoError("ENOENT");

export function unpack({ packed, isStored, size }: PackedFile): Uint8Array<ArrayBuffer> {
  if (!packed) throw new ErrnoError("EISDIR");
  return (isStored ? packed.slice() : inflateRaw(packed, { chunkSize: size + 1 })) as Uint8Array<ArrayBuffer>;
}

/** The read-only files that one process sees: the standard library, and the packages that this process has asked for. */
export class LibraryView {
  /** For script assets, which would otherwise bring an inflater of their own. */
  readonly unpack: typeof unpack = unpack;
  /** If set, collects each path outside the library that the process names. */
  outside: Set<string> | undefined;
  readonly #layers: Library[];
  /** The folders that several layers have. */
  readonly #merged = new Map<string, LibraryEntry>();

  constructor(standard: Library) {
    this.#layers = [standard];
  }

  mount(library: Library): void {
    this.#layers.push(library);
    this.#merged.clear();
  }

  /** Whether the path is within one of the library's own folders. */
  covers(path: string): boolean {
    const isInside = path.startsWith("/usr/") && MOUNTS.some((mount) => isWithin(mount, resolvePath("/", path)));
    if (!isInside) this.outside?.add(path);
    return isInside;
  }

  /** Undefined when the path is outside the library. */
  find(path: string): LibraryEntry | undefined {
    if (!this.covers(path)) return undefined;
    const plain = resolvePath("/", path);
    const entries = this.#layers.flatMap((layer) => layer.get(plain) ?? []);
    const [first] = entries;
    if (!first) throw NOT_FOUND;
    if (entries.length === 1 || !first.children) return first;
    if (!this.#merged.has(plain)) {
      const children = new Map(entries.reverse().flatMap((entry) => [...(entry.children ?? [])]));
      this.#merged.set(plain, { ...first, children });
    }
    return this.#merged.get(plain);
  }
}
