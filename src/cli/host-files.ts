import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { createSandbox, type Sandbox } from "sandglass";
import { badUsage, type Flags } from "./command.ts";

export const FILE_FLAG: Flags = {
  file: { value: "PATH[:TARGET]", short: "f", repeats: true, help: "Copy a file or a folder in" },
};
export const UNLIMITED_DISK = { diskBytes: Number.POSITIVE_INFINITY, maxFiles: Number.POSITIVE_INFINITY } as const;

/** Turns a failure on this machine's files into one line that names the file. */
export function onHost<Result>(action: string, path: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    throw badUsage(`Cannot ${action} ${path}: ${/^\w+: ([^,]+)/.exec(message)?.[1] ?? message}.`);
  }
}

/** "-" is standard input. */
export const readHostFile = (path: string): Uint8Array =>
  onHost("read", path, () => readFileSync(path === "-" ? 0 : path));

export function writeHostFile(path: string, data: string | Uint8Array, mode?: number): void {
  onHost("write", path, () => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, data, { mode });
  });
}

export const isHostFolder = (path: string): boolean =>
  onHost("read", path, () => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false);

export async function copyIn(box: Sandbox, source: string, target: string): Promise<void> {
  if (isHostFolder(source)) return box.files.upload(source, target);
  const bytes = readHostFile(source);
  await box.files.write(target, bytes, { mode: source === "-" ? undefined : statSync(source).mode & 0o777 });
}

/** A path below this folder keeps its place below /workspace, and any other keeps its name. */
export function placeFor(source: string): string {
  return /^([\\/]|[a-z]:)|(^|[\\/])\.\.([\\/]|$)/i.test(source)
    ? basename(resolve(source))
    : source.replaceAll("\\", "/");
}

export async function copyFlagged(box: Sandbox, given: readonly string[]): Promise<void> {
  for (const entry of given) {
    // One letter before a colon is a Windows drive.
    const [, source = entry, target = placeFor(source)] = /^(.{2,}|\.):([^:]+)$/s.exec(entry) ?? [];
    await copyIn(box, source, target);
  }
}

/** Through a sandbox of their own, since `download` writes nothing through a link or outside the folder. */
export async function saveArtifacts(artifacts: Record<string, Uint8Array>, folder: string): Promise<void> {
  const files = Object.fromEntries(Object.entries(artifacts).map(([path, bytes]) => [`/workspace/${path}`, bytes]));
  const box = await createSandbox({ files, ...UNLIMITED_DISK });
  await box.files.download(".", folder).finally(() => box.destroy());
}
