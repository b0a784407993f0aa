import { createTarPacker, type TarHeader, type TarPackController } from "modern-tar";
import { type Content, EMPTY_CONTENT, readContent, writeContent } from "../content.ts";
import { isFifo, PERMISSIONS } from "../inode.ts";
import { utf8Length } from "../paths.ts";
import { descendants, directoryAt, type Entry, ROOT_INO, type Tree } from "../tree.ts";
import { FORMAT_VERSION, isExported, MARKER } from "./format.ts";
import { gzip, PIECE_BYTES } from "./gzip.ts";

type Header = Omit<TarHeader, "size">;

/** Text that ustar's 100-byte fields would cut, or that a reader would strip of its byte order mark. */
const needsPax = (text: string): boolean => utf8Length(text) > 100 || text.includes("\ufeff");

async function add(tar: TarPackController, header: Header, content: Content = EMPTY_CONTENT): Promise<void> {
  const pax: Record<string, string> = {};
  if (needsPax(header.name)) pax.path = header.name;
  if (header.linkname && needsPax(header.linkname)) pax.linkpath = header.linkname;
  const writer = tar.add({ ...header, pax, size: content.size, mtime: new Date(0) }).getWriter();
  for (let position = 0; position < content.size; position += PIECE_BYTES) {
    const piece = new Uint8Array(Math.min(PIECE_BYTES, content.size - position));
    readContent(content, position, piece);
    await writer.write(piece);
  }
  await writer.close();
}

function addMarker(tar: TarPackController): Promise<void> {
  const record = ` comment=${MARKER}${FORMAT_VERSION}\n`;
  // A pax record starts with its own length, here of two digits.
  const content = writeContent(EMPTY_CONTENT, 0, new TextEncoder().encode(`${record.length + 2}${record}`));
  return add(tar, { name: "pax_global_header", type: "pax-global-header" }, content);
}

function addEntry(tar: TarPackController, { path, inode }: Entry, firstNames: Map<number, string>): Promise<void> {
  const [name, mode] = [path.slice(1), inode.mode & PERMISSIONS];
  const firstName = firstNames.get(inode.ino);
  if (firstName) return add(tar, { name, mode, type: "link", linkname: firstName });
  if (inode.links.length > 1) firstNames.set(inode.ino, name);
  if (isFifo(inode)) return add(tar, { name, mode, type: "fifo" });
  if (inode.kind === "file") return add(tar, { name, mode, type: "file" }, inode.content);
  if (inode.kind === "symlink") return add(tar, { name, mode, type: "symlink", linkname: inode.target });
  return add(tar, { name: `${name}/`, mode, type: "directory" });
}

async function pack(tar: TarPackController, tree: Tree): Promise<void> {
  await addMarker(tar);
  const firstNames = new Map<number, string>();
  for (const entry of descendants(tree, { path: "/", inode: directoryAt(tree, ROOT_INO) })) {
    if (isExported(entry.path)) await addEntry(tar, entry, firstNames);
  }
  tar.finalize();
}

/** Everything outside /tmp and /dev as a .tar.gz, in the format of docs/formats.md. Equal files give equal bytes. */
export async function exportTree(tree: Tree): Promise<Uint8Array> {
  const { readable, controller } = createTarPacker();
  const [bytes] = await Promise.all([gzip(readable), pack(controller, tree)]);
  return bytes;
}
