import { type Content, EMPTY_CONTENT, writeContent } from "../../fs/content.ts";
import type { Process, Task } from "../../worker/syscalls.ts";
import { Recent } from "./recent.ts";
import { Session } from "./session.ts";
import { stream } from "./streams.ts";
import { SCRATCH, type Toolchain } from "./toolchain.ts";

/** A precompiled <bits/stdc++.h> is about a tenth of this. */
const MAX_BYTES = 192 * 2 ** 20;

/** Null for what would not compile. */
const parts = new Recent<Content | null>(MAX_BYTES);
const inProgress = new Set<string>();

/**
 * Compiles a part of the runtime once for each worker: a precompiled header, or the code that every program is linked
 * with. It is made from the toolchain's files and `sources` alone, so all sandboxes can share it.
 */
export function* runtimePart(
  process: Process,
  toolchain: Toolchain,
  argv: readonly string[],
  sources: Readonly<Record<string, string>> = {},
): Task<Content | null> {
  const key = JSON.stringify([argv, sources]);
  // Without JSPI, the process that is making it may lie buried under this one's parent.
  const ready = (): boolean => !inProgress.has(key) || !process.loader.hasJspi;
  while (!ready()) yield { ready, on: "asset" };
  const known = parts.get(key);
  if (known !== undefined) return known;
  inProgress.add(key);
  try {
    const session = new Session(process, toolchain, { isSealed: true });
    for (const [name, text] of Object.entries(sources)) session.place(name, textContent(text));
    const output = `${SCRATCH}/part`;
    const exitCode = yield* session.run([...argv, "-o", output], { 0: stream(), 1: stream(), 2: stream() });
    const part = exitCode === 0 ? session.mounts.own.contentOf(output) : null;
    parts.set(key, part, part?.size ?? 0);
    return part;
  } finally {
    inProgress.delete(key);
  }
}

export const textContent = (text: string): Content => writeContent(EMPTY_CONTENT, 0, new TextEncoder().encode(text));
