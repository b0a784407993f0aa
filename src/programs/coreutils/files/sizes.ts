import type { Stat } from "../../../fs/inode.ts";
import { type Options, parseSize } from "../../kit/options.ts";

export const BLOCK_BYTES = 4096;

/** The space that a file would take on a disk with the usual blocks. */
export const diskBytesOf = ({ kind, size }: Stat): number =>
  kind === "symlink" ? 0 : Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES;

/** Such as `1.5K`, rounded up. */
function humanSize(bytes: number, base = 1024): string {
  let [size, power] = [bytes, 0];
  for (; Math.ceil(size) >= base && power < 6; power++) size /= base;
  if (power === 0) return String(bytes);
  const tenths = Math.ceil(size * 10) / 10;
  return `${tenths < 10 ? tenths.toFixed(1) : Math.ceil(size)}${(base === 1000 ? " kMGTPE" : " KMGTPE")[power]}`;
}

/** How `-h`, `--si`, `-k`, `-m`, `-b` and `--block-size` have sizes written. */
export function sizeFormat(options: Options, usualUnit: number, keys: readonly string[]): (bytes: number) => string {
  const key = options.last("h", "si", "block-size", ...keys);
  if (key === "h" || key === "si") return (bytes) => humanSize(bytes, key === "h" ? 1024 : 1000);
  const text = key === "block-size" ? (options.get(key) as string) : "";
  const unit = text
    ? parseSize(text, "invalid --block-size argument") || 1
    : ({ k: 1024, m: 2 ** 20, b: 1 }[key ?? ""] ?? usualUnit);
  return (bytes) => `${Math.ceil(bytes / unit)}${/^\D/.test(text) ? text.toUpperCase().replace("KB", "kB") : ""}`;
}
