import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const FOLDER = "node_modules/.cache/sandglass";

export function digest(inputs: readonly (string | Uint8Array)[]): string {
  return inputs.reduce((hash, input) => hash.update(input).update("\0"), createHash("sha256")).digest("hex");
}

/** Keeps the result of a slow step until one of its inputs changes. */
export async function cached(
  name: string,
  inputs: readonly (string | Uint8Array)[],
  make: () => Promise<Uint8Array>,
): Promise<Uint8Array> {
  const path = join(FOLDER, `${name}-${digest(inputs).slice(0, 16)}`);
  if (!existsSync(path)) {
    mkdirSync(FOLDER, { recursive: true });
    // A build that is interrupted must not leave half a file to be trusted later.
    writeFileSync(`${path}.${process.pid}`, await make());
    renameSync(`${path}.${process.pid}`, path);
  }
  return readFileSync(path);
}
