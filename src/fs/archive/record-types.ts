import { SandboxError } from "../../errors.ts";

const BLOCK_BYTES = 512;
const SIZE_AT = 124;
const TYPE_AT = 156;
const MAGIC_AT = 257;
/** Links, devices, folders and pipes, whose size field counts no bytes. */
export const BODYLESS = "123456";
const GNU_ONLY: Record<string, string> = {
  D: "an incremental backup",
  M: "a file continued from another volume",
  S: "a sparse file",
};

/** Watches a tar go by for GNU's own kinds of record, which the tar library would pass off as plain files. */
export function recordTypeGuard(): (piece: Uint8Array) => void {
  const header = new Uint8Array(BLOCK_BYTES);
  let filled = 0;
  let toSkip = 0;
  return (piece): void => {
    let at = toSkip;
    while (at < piece.length) {
      const part = piece.subarray(at, at + BLOCK_BYTES - filled);
      header.set(part, filled);
      at += part.length;
      filled = (filled + part.length) % BLOCK_BYTES;
      if (filled > 0) break;
      const type = String.fromCharCode(header[TYPE_AT] as number);
      const isGnu = String.fromCharCode(...header.subarray(MAGIC_AT, MAGIC_AT + 7)) === "ustar  ";
      if (isGnu && GNU_ONLY[type]) {
        throw new SandboxError("unsupported", `The archive holds ${GNU_ONLY[type]}.`, {
          hint: "Make it again with a plain `tar -czf`.",
        });
      }
      const size = Number.parseInt(String.fromCharCode(...header.subarray(SIZE_AT, SIZE_AT + 12)), 8);
      if (size > 0 && !BODYLESS.includes(type)) at += Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES;
    }
    toSkip = at - piece.length;
  };
}
