import { type Entry, type FileEntry, Uint8ArrayReader, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { SandboxError } from "../../errors.ts";
import { pacer } from "../../pacing.ts";
import { type Content, copyContent, EMPTY_CONTENT, writeContent } from "../content.ts";
import { quote } from "../explain.ts";
import type { FileSystemOptions } from "../file-system.ts";
import type { Tree } from "../tree.ts";
import { Allowance, corrupt } from "./format.ts";
import { type ArchiveEntry, Unpacker } from "./unpacker.ts";

const [STORED, DEFLATED] = [0, 8];
/** The systems in "version made by" whose names may have a backslash of their own. */
const UNIX_LIKE = [3, 19];
/** What the Finder adds for resource forks. */
const FINDER_FOLDER = /^__MACOSX(\/|$)/;

function nameOf({ filename, versionMadeBy }: Entry): string {
  return UNIX_LIKE.includes(versionMadeBy >> 8) ? filename : filename.replaceAll("\\", "/");
}

async function contentOf(entry: FileEntry): Promise<Content> {
  let content = EMPTY_CONTENT;
  const write = (piece: Uint8Array): void => {
    if (content.size + piece.length > entry.uncompressedSize)
      throw corrupt(`${quote(entry.filename)} is larger than it says`);
    content = writeContent(content, content.size, piece);
  };
  await entry.getData(new WritableStream({ write }));
  return content;
}

async function readEntry(entry: Entry): Promise<ArchiveEntry> {
  const name = nameOf(entry);
  const mode = UNIX_LIKE.includes(entry.versionMadeBy >> 8) ? (entry.externalFileAttributes >>> 16) & 0o777 : 0;
  if (entry.directory || name.endsWith("/")) return { name, mode: mode || 0o755, type: "directory" };
  if (entry.encrypted || ![STORED, DEFLATED].includes(entry.compressionMethod)) {
    const what = entry.encrypted ? "encrypted" : `compressed by method ${entry.compressionMethod}`;
    throw new SandboxError("unsupported", `The archive's entry ${quote(name)} is ${what}.`, {
      hint: "Make the zip with plain deflate and no password, or use a .tar.gz.",
    });
  }
  const content = await contentOf(entry);
  if (!entry.symlink) return { name, mode: mode || 0o644, type: "file", content };
  return { name, mode, type: "symlink", target: new TextDecoder().decode(copyContent(content)) };
}

/** A new tree with the zip unpacked in /workspace. Its whole directory is held to the limits before any inflating. */
export async function importZip(bytes: Uint8Array, options: FileSystemOptions): Promise<Tree> {
  const settings = { useWebWorkers: false, checkCrc32: true, filenameValidation: "tolerant" } as const;
  const allowance = new Allowance(options);
  const unpacker = new Unpacker("/workspace", options);
  const pause = pacer();
  try {
    const entries: Entry[] = [];
    for await (const entry of new ZipReader(new Uint8ArrayReader(bytes), settings).getEntriesGenerator()) {
      await pause();
      if (FINDER_FOLDER.test(nameOf(entry))) continue;
      allowance.admit(entry.uncompressedSize);
      entries.push(entry);
    }
    for (const entry of entries) {
      unpacker.add(await readEntry(entry));
      await pause();
    }
  } catch (error) {
    throw error instanceof SandboxError ? error : corrupt(String((error as Error).message).toLowerCase());
  }
  return unpacker.finish();
}
