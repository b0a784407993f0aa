import { SandboxError } from "sandglass";
import { type CaseFile, type EvalCase, readCases } from "sandglass/eval";

export type NamedFile = Extract<CaseFile, { name: string }>;

export interface CaseSet {
  readonly files: readonly NamedFile[];
  readonly cases: EvalCase[];
}

/** Problems that came with no samples, so that their cases are the benchmark's own solutions. */
export const isReferences = ({ cases }: CaseSet): boolean => cases.every(({ source }) => source?.isReference);

async function read(files: readonly NamedFile[]): Promise<CaseSet | Error> {
  try {
    return { files, cases: await readCases(...files) };
  } catch (error) {
    // Here the hint is what the user needs: it says which file to give.
    return error instanceof SandboxError ? new Error(`${error.message} ${error.hint}`) : (error as Error);
  }
}

/** A benchmark is problems and samples, which may be picked together or one after the other, in either order. */
export class Picks {
  #problems: readonly NamedFile[] = [];
  /** The last files that made no sense by themselves. */
  #unmatched: readonly NamedFile[] = [];

  /** Throws if these files are no set of cases, alone or with the earlier ones. */
  async take(files: readonly NamedFile[]): Promise<CaseSet> {
    const alone = await read(files);
    const isProblems = !(alone instanceof Error) && isReferences(alone);
    if (!(alone instanceof Error) && !isProblems) return alone;
    if (isProblems) this.#problems = files;
    let outcome = alone;
    for (const earlier of isProblems ? [this.#unmatched] : [this.#problems, this.#unmatched]) {
      if (earlier.length === 0) continue;
      const joined = await read([...earlier, ...files]);
      if (!(joined instanceof Error) && !isReferences(joined)) {
        if (!isProblems) this.#problems = earlier;
        this.#unmatched = [];
        return joined;
      }
      // With problems at hand, "give the problems too" would mislead.
      if (joined instanceof Error && earlier === this.#problems) outcome = joined;
    }
    if (!(outcome instanceof Error)) return outcome;
    this.#unmatched = files;
    throw outcome;
  }
}
