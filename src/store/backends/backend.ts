import { SandboxError } from "../../errors.ts";

export type Bytes = Uint8Array<ArrayBuffer>;
/** Records to put, or with null to remove. */
export type Step = ReadonlyMap<string, Bytes | null>;
export type Release = () => Promise<void>;

/** Named records, where a store keeps them. A name is a word, or a kind and a hash with a slash between. */
export interface Backend {
  get(names: readonly string[]): Promise<(Bytes | undefined)[]>;
  /** The names of all records of a kind. */
  list(kind: string): Promise<string[]>;
  /** After a crash each record is old or new, whole, and nothing of a step is there without all of those before it. */
  write(steps: readonly Step[]): Promise<void>;
  /** Excludes other tabs and processes, until it is released or its holder dies. Undefined if the wait runs out. */
  lock(name: string, waitMs: number): Promise<Release | undefined>;
}

export function storeIsFull(cause: unknown): SandboxError {
  return new SandboxError("quota", "The store is full.", {
    hint: "Delete snapshots or sandboxes that are no longer needed, and try again. What was stored before is intact.",
    cause,
  });
}

export function storeIsNewer(version: unknown): SandboxError {
  return new SandboxError(
    "unsupported",
    `The store has format version ${version}, which is newer than this Sandglass.`,
    {
      hint: "Upgrade the package, or use a store of another name. This one was left untouched.",
    },
  );
}

export function damaged(what: string): SandboxError {
  return new SandboxError("corrupt", `The store is damaged: ${what}.`, {
    hint: "Delete that snapshot, or reap that sandbox. The rest of the store is still usable.",
  });
}
