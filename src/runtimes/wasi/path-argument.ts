import { segmentsOf } from "../../fs/paths.ts";
import type { PathAt } from "../../worker/syscalls.ts";
import { Failure } from "./errno.ts";
import { ENTRY_UNITS, type Guest } from "./system-call.ts";

function climbsOut(names: readonly string[]): boolean {
  let depth = 0;
  for (const name of names) {
    if (name !== ".") depth += name === ".." ? -1 : 1;
    if (depth < 0) return true;
  }
  return false;
}

/**
 * Reads a path that starts at an open folder. WASI wants it to stay below that folder. From a preopened one it may
 * climb all the same, or no program could reach "../file": the sandbox is the boundary, and these folders are not.
 */
export function pathArgument(guest: Guest, right: number, fd: number, address: number, length: number): PathAt {
  const { preopen } = guest.descriptors.folder(fd, right);
  const path = guest.memory.path(address, length);
  const names = segmentsOf(path);
  guest.process.charge(length + names.length * ENTRY_UNITS);
  if (path.startsWith("/") || (preopen === undefined && climbsOut(names))) throw new Failure("ENOTCAPABLE");
  return { fd, path };
}

export function followsLinks(lookupFlags: number): boolean {
  if (lookupFlags > 1) throw new Failure("EINVAL");
  return lookupFlags === 1;
}
