import { type Content, copyContent, equalContent } from "../../fs/content.ts";
import { attempt } from "../../fs/errno.ts";
import type { ProcessFiles } from "../../worker/syscalls.ts";
import { Recent } from "./recent.ts";

export interface Product {
  readonly path: string;
  readonly content: Content;
  readonly isProgram: boolean;
}

/** All that a build did. */
export interface Outcome {
  readonly exitCode: number;
  readonly products: readonly Product[];
  readonly printed: readonly (readonly [fd: number, bytes: Uint8Array])[];
  readonly fuelUsed: number;
  readonly peakMemoryBytes: number;
}

/** A file's content, or the kind of what is there instead. */
type Sight = Content | string | undefined;

interface Entry {
  readonly seen: ReadonlyMap<string, Sight>;
  readonly outcome: Outcome;
}

const MAX_BYTES = 64 * 2 ** 20;
const ENTRY_BYTES = 4096;
/** Many runs use one command line, each for a source of its own. */
const MAX_PER_COMMAND = 16;
const READS_CLOCK = /__(TIME|DATE|TIMESTAMP)__/;

const builds = new Recent<readonly Entry[]>(MAX_BYTES);

function look(files: ProcessFiles, path: string): Sight {
  return attempt(() => files.contentOf(path)) ?? attempt(() => files.stat(path).kind);
}

function isSame(first: Sight, second: Sight): boolean {
  return typeof first === "object" && typeof second === "object" ? equalContent(first, second) : first === second;
}

function weightOf({ seen, outcome }: Entry): number {
  const sizes = [
    ...[...seen].map(([path, sight]) => path.length * 2 + (typeof sight === "object" ? sight.size : 0)),
    ...outcome.products.map(({ content }) => content.size),
    ...outcome.printed.map(([, bytes]) => bytes.length + 128),
  ];
  return sizes.reduce((sum, size) => sum + size, ENTRY_BYTES);
}

/** A build is known again by its command, and by the whole of each file that it looked at or looked for. */
export function recall(command: string, files: ProcessFiles): Outcome | undefined {
  const matches = ({ seen }: Entry): boolean => [...seen].every(([path, sight]) => isSame(sight, look(files, path)));
  return builds.get(command)?.find(matches)?.outcome;
}

/** Follows one build, to keep its outcome if nothing but the files that it saw decided it. */
export class Recording {
  readonly #files: ProcessFiles;
  readonly #seen = new Map<string, Sight>();
  #repeats = true;

  constructor(files: ProcessFiles) {
    this.#files = files;
  }

  observe(path?: string): void {
    if (path === undefined) this.#repeats = false;
    else if (!this.#seen.has(path)) this.#seen.set(path, look(this.#files, path));
  }

  keep(command: string, outcome: Outcome): void {
    const entry = { seen: this.#seen, outcome };
    if (!this.#repeats || weightOf(entry) > MAX_BYTES / MAX_PER_COMMAND || READS_CLOCK.test(command)) return;
    for (const [path, sight] of this.#seen) {
      // Another process may have changed it meanwhile.
      if (!isSame(sight, look(this.#files, path))) return;
      if (typeof sight === "object" && READS_CLOCK.test(new TextDecoder().decode(copyContent(sight)))) return;
    }
    const entries = [entry, ...(builds.get(command) ?? [])].slice(0, MAX_PER_COMMAND);
    builds.set(
      command,
      entries,
      entries.reduce((sum, each) => sum + weightOf(each), 0),
    );
  }
}
