import { createTarDecoder, type ParsedTarEntry, type TarHeader } from "modern-tar";
import { SandboxError } from "../../errors.ts";
import { pacer } from "../../pacing.ts";
import { EMPTY_CONTENT, readContent, writeContent } from "../content.ts";
import { quote } from "../explain.ts";
import type { FileSystemOptions } from "../file-system.ts";
import { FIFO, PERMISSIONS } from "../inode.ts";
import type { Tree } from "../tree.ts";
import { Allowance, corrupt, FORMAT_VERSION, MARKER } from "./format.ts";
import { gunzip, PIECE_BYTES } from "./gzip.ts";
import { recordTypeGuard } from "./record-types.ts";
import { type ArchiveEntry, Unpacker } from "./unpacker.ts";

/** How far inflating may run ahead of the entries that were accepted. */
const READ_AHEAD_BYTES = 16 << 20;
/** Headers and padding of an entry with the longest name and link. */
const ENTRY_OVERHEAD_BYTES = 12 << 10;

const OTHER_FORMATS = {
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
    if (start.startsWith(magic))
      throw unsupported(`Cannot open ${format} archives.`, "Use a .tar, a .tar.gz or a .zip.");
  }
  if (start.startsWith("\x1f\x8b")) return gunzip(bytes);
  // Zeros are also how a tar ends, but far more often a buffer that was never filled. No checksum could tell which.
  if (bytes[0] === 0) throw corrupt("it starts with zeros");
  return slices(bytes);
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
  const { name, type = "file", linkname = "" } = header;
  const mode = (header.mode ?? 0o644) & PERMISSIONS;
  if (type === "fifo") return { name, mode: mode | FIFO, type: "file", content: EMPTY_CONTENT };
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

/** What macOS's tar adds for a file's extended attributes: an AppleDouble file named `._` and that file's name. */
function isResourceFork(entry: ArchiveEntry): boolean {
  if (entry.type !== "file" || !/(^|\/)\._[^/]*$/.test(entry.name)) return false;
  const head = new Uint8Array(4);
  readContent(entry.content, 0, head);
  return head.join() === "0,5,22,7";
}

async function unpack(pieces: Iterator<Uint8Array, void>, options: FileSystemOptions): Promise<Tree> {
  const allowance = new Allowance(options);
  let inflated = 0;
  const pause = pacer();
  const checkRecordTypes = recordTypeGuard();
  const source = new ReadableStream<Uint8Array>({
    async pull(controller): Promise<void> {
      await pause();
      const next = pieces.next();
      if (next.done) return controller.close();
      inflated += next.value.length;
      if (inflated > allowance.bytes + allowance.entries * ENTRY_OVERHEAD_BYTES + READ_AHEAD_BYTES)
        throw corrupt("it is mostly padding");
      checkRecordTypes(next.value);
      controller.enqueue(next.value);
    },
  });
  const reader = source.pipeThrough(createTarDecoder({ strict: true })).getReader();
  try {
    let unpacker: Unpacker | undefined;
    let root: ReturnType<typeof rootFor> | undefined;
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      root ??= rootFor(next.value.header);
      unpacker ??= new Unpacker(root, options);
      allowance.admit(next.value.header.size);
      const entry = await readEntry(next.value);
      if (root === "/" || !isResourceFork(entry)) unpacker.add(entry);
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
