import { createTarDecoder, type ParsedTarEntry, type TarHeader } from "modern-tar";
import { SandboxError } from "../../errors.ts";
import { EMPTY_CONTENT, writeContent } from "../content.ts";
import { quote } from "../explain.ts";
import type { FileSystemOptions } from "../file-system.ts";
import { FIRST_FREE_INO, type Tree } from "../tree.ts";
import { corrupt, FORMAT_VERSION, MARKER, pacer } from "./format.ts";
import { gunzip, PIECE_BYTES } from "./gzip.ts";
import { recordTypeGuard } from "./record-types.ts";
import { type ArchiveEntry, Unpacker } from "./unpacker.ts";

/** How far inflating may run ahead of the entries that were accepted. */
const READ_AHEAD_BYTES = 16 << 20;
/** Headers and padding of an entry with the longest name and link. */
const ENTRY_OVERHEAD_BYTES = 12 << 10;

const OTHER_FORMATS = {
  zip: "PK\x03\x04",
  "empty zip": "PK\x05\x06",
  bzip2: "BZh91AY",
  xz: "\xfd7zXZ",
  zstd: "(\xb5/\xfd",
};

function unsupported(message: string, hint: string): SandboxError {
  return new SandboxError("unsupported", message, { hint });
}

function* slices(bytes: Uint8Array): Generator<Uint8Array, void, void> {
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) yield bytes.subarray(start, start + PIECE_BYTES);
}

function tarPieces(bytes: Uint8Array): Iterator<Uint8Array, void> {
  if (bytes.length === 0) throw corrupt("it is empty");
  const start = String.fromCharCode(...bytes.subarray(0, 8));
  for (const [format, magic] of Object.entries(OTHER_FORMATS)) {
    if (start.startsWith(magic)) throw unsupported(`Cannot open ${format} archives.`, "Use a .tar or a .tar.gz.");
  }
  return start.startsWith("\x1f\x8b") ? gunzip(bytes) : slices(bytes);
}

function rootFor(first: TarHeader): "/" | "/workspace" {
  const comment = first.pax?.comment;
  if (!comment?.startsWith(MARKER)) return "/workspace";
  const version = comment.slice(MARKER.length);
  if (version === String(FORMAT_VERSION)) return "/";
  const message = `The archive has format version ${quote(version)}, and this release reads version ${FORMAT_VERSION}.`;
  throw unsupported(message, "Update sandglass.");
}

async function readEntry({ header, body }: ParsedTarEntry): Promise<ArchiveEntry> {
  const { name, type = "file", mode = 0o644, linkname = "" } = header;
  if (type === "directory") return { name, mode, type };
  if (type === "symlink" || type === "link") return { name, mode, type, target: linkname };
  const isSparse = Object.keys(header.pax ?? {}).some((key): boolean => key.startsWith("GNU.sparse."));
  if (type !== "file" || isSparse) {
    const message = `The archive's entry ${quote(name)} is a ${isSparse ? "sparse file" : type}.`;
    throw unsupported(message, "Make the archive with only plain files, folders and links.");
  }
  let content = EMPTY_CONTENT;
  const reader = body.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    content = writeContent(content, content.size, next.value);
  }
  return { name, mode, type, content };
}

/** Counts what the headers declare, so that an archive past a limit is refused before its bodies are inflated. */
class Budget {
  #bytes = 0;
  #entries = 0;
  #inflated = 0;
  readonly #limits: FileSystemOptions;

  constructor(limits: FileSystemOptions) {
    this.#limits = limits;
  }

  admit({ size }: TarHeader): void {
    const { diskBytes, maxFiles } = this.#limits;
    this.#bytes += size;
    this.#entries++;
    const refuse = (what: string, option: string): SandboxError =>
      new SandboxError("quota", `The archive holds more than ${what}.`, { hint: `Raise ${option}.` });
    if (this.#bytes > diskBytes) throw refuse(`${diskBytes} bytes`, "diskBytes");
    if (this.#entries > maxFiles + FIRST_FREE_INO) throw refuse(`${maxFiles} files`, "maxFiles");
  }

  inflated(count: number): void {
    this.#inflated += count;
    if (this.#inflated > this.#bytes + this.#entries * ENTRY_OVERHEAD_BYTES + READ_AHEAD_BYTES) {
      throw corrupt("it is mostly padding");
    }
  }
}

async function unpack(pieces: Iterator<Uint8Array, void>, options: FileSystemOptions): Promise<Tree> {
  const budget = new Budget(options);
  const pause = pacer();
  const checkRecordTypes = recordTypeGuard();
  const source = new ReadableStream<Uint8Array>({
    async pull(controller): Promise<void> {
      await pause();
      const next = pieces.next();
      if (next.done) return controller.close();
      budget.inflated(next.value.length);
      checkRecordTypes(next.value);
      controller.enqueue(next.value);
    },
  });
  const reader = source.pipeThrough(createTarDecoder({ strict: true })).getReader();
  try {
    let unpacker: Unpacker | undefined;
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      unpacker ??= new Unpacker(rootFor(next.value.header), options);
      budget.admit(next.value.header);
      unpacker.add(await readEntry(next.value));
      await pause();
    }
    return (unpacker ?? new Unpacker("/workspace", options)).finish();
  } catch (error) {
    // Cancelling a stream that has itself failed only repeats the error.
    await reader.cancel(error).catch((): void => {});
    throw error instanceof SandboxError ? error : corrupt(String((error as Error).message).replace(/\.$/, ""));
  }
}

/** Damage can pass for a newer version or a larger file. The checksum tells, if it is near enough to reach. */
function throwIfDamaged(bytes: Uint8Array): void {
  const pieces = tarPieces(bytes);
  for (let count = 0; count < READ_AHEAD_BYTES / PIECE_BYTES && !pieces.next().done; ) count++;
}

/** The tree of an export, or a new tree with any other .tar or .tar.gz unpacked in /workspace. */
export async function importTree(bytes: Uint8Array, options: FileSystemOptions): Promise<Tree> {
  // Copied, because the caller may reuse the bytes while they are being read.
  const archive = new Uint8Array(bytes);
  const pieces = tarPieces(archive);
  try {
    return await unpack(pieces, options);
  } catch (error) {
    if (!(error instanceof SandboxError && error.code === "corrupt")) throwIfDamaged(archive);
    throw error;
  }
}
