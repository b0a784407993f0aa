import type { PackedFile } from "./library.ts";

const END_SIGNATURE = 0x06054b50;
const ENTRY_SIGNATURE = 0x02014b50;
const END_BYTES = 22;
const ENTRY_BYTES = 46;
const LOCAL_HEADER_BYTES = 30;
const Method = { stored: 0, deflated: 8 } as const;

/** The files of a zip archive, still packed and by their names in it. Throws on what it cannot read, such as Zip64. */
export function readZip(zip: Uint8Array): PackedFile[] {
  const view = new DataView(zip.buffer, zip.byteOffset, zip.length);
  const short = (at: number): number => view.getUint16(at, true);
  const long = (at: number): number => view.getUint32(at, true);
  const decoder = new TextDecoder();
  let end = zip.length - END_BYTES;
  while (end >= 0 && long(end) !== END_SIGNATURE) end--;
  if (end < 0) throw new Error("it is no zip archive");

  const files: PackedFile[] = [];
  let at = long(end + 16);
  for (let count = short(end + 10); count > 0; count--) {
    if (at + ENTRY_BYTES > end || long(at) !== ENTRY_SIGNATURE) throw new Error("its list of files is damaged");
    const nameEnd = at + ENTRY_BYTES + short(at + 28);
    const path = decoder.decode(zip.subarray(at + ENTRY_BYTES, nameEnd));
    const [method, packedBytes, size, header] = [short(at + 10), long(at + 20), long(at + 24), long(at + 42)];
    if (method !== Method.stored && method !== Method.deflated)
      throw new Error(`${path} is neither deflated nor stored`);
    if (header + LOCAL_HEADER_BYTES + packedBytes > end) throw new Error(`${path} is cut short`);
    const start = header + LOCAL_HEADER_BYTES + short(header + 26) + short(header + 28);
    const packed = zip.subarray(start, start + packedBytes);
    if (!path.endsWith("/")) files.push({ path, size, packed, isStored: method === Method.stored });
    at = nameEnd + short(at + 30) + short(at + 32);
  }
  return files;
}
