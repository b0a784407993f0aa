import type { Runtime, Workspace } from "sandglass";
import type { SnippetState } from "./snippet.ts";

/** Hears how a package's download goes. The fraction is undefined if its size is not known. */
export type PackageListener = (name: string, fraction: number | undefined) => void;

/** Those of the snippets that are running with packages. */
export const packageListeners: Set<PackageListener> = new Set();

/** By address. */
const runtimes = new Map<string, Runtime>();

async function packagesAt(address: string): Promise<Runtime> {
  const { pythonPackages } = await import("sandglass/python-packages");
  const url = address && new URL(address, document.baseURI).href;
  const runtime =
    runtimes.get(url) ??
    pythonPackages({
      url: url || undefined,
      onProgress({ name, loadedBytes, totalBytes }): void {
        for (const listener of packageListeners) listener(name, totalBytes ? loadedBytes / totalBytes : undefined);
      },
    });
  runtimes.set(url, runtime);
  return runtime;
}

/** The files and the packages that a snippet runs with, which in a session are those of all its `members`. */
export async function workspaceOf(own: SnippetState, members: readonly SnippetState[]): Promise<Workspace> {
  const withFiles = members.filter(({ exercise }) => exercise.files.length > 0);
  const addresses = members.flatMap(({ exercise }) => exercise.packages ?? []);
  const [address, other] = new Set(addresses.filter(Boolean));
  if (other) throw new Error("The snippets of one session must take their packages from one address.");
  const [packages, ...contents] = await Promise.all([
    addresses.length > 0 ? packagesAt(address ?? "") : undefined,
    ...withFiles.map(async (member) => (await member.files()).contents()),
  ]);
  const { diskBytes, maxFiles } = own.exercise.limits;
  // Of two files with one path, its own.
  const files = Object.assign({}, ...contents, contents[withFiles.indexOf(own)]);
  return { diskBytes, maxFiles, files, runtimes: packages && [packages] };
}
