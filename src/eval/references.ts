import { type Attempt, attempt, type CaseOptions } from "./attempt.ts";
import { optionsForReference } from "./budgets.ts";
import type { EvalCase } from "./types.ts";

/** The runs of references, each made once for all of its task's samples, and only if one of them needs it. */
export class References {
  readonly #runs = new Map<string, Promise<Attempt>>();
  /** A reference's files can be large, so they go with its task's last sample. */
  readonly #waiting = new Map<string, number>();
  readonly #keys = new Map<EvalCase, string>();

  constructor(cases: readonly EvalCase[], fingerprint: (entry: EvalCase) => string) {
    for (const entry of cases.filter(({ reference }) => reference)) {
      const key = fingerprint({ ...programOf(entry), id: "" });
      this.#keys.set(entry, key);
      this.#waiting.set(key, (this.#waiting.get(key) ?? 0) + 1);
    }
  }

  of(entry: EvalCase, options: CaseOptions): Promise<Attempt> {
    const key = this.#keys.get(entry) as string;
    const program = programOf(entry);
    const running = this.#runs.get(key) ?? attempt(program, optionsForReference(program, options));
    this.#runs.set(key, running);
    return running;
  }

  /** To be called as each case ends. */
  release(entry: EvalCase): void {
    const key = this.#keys.get(entry);
    if (key === undefined) return;
    const left = (this.#waiting.get(key) ?? 0) - 1;
    this.#waiting.set(key, left);
    if (left === 0) this.#runs.delete(key);
  }
}

/** The case, with its reference in place of its own program. */
function programOf({ reference, source, ...entry }: EvalCase): EvalCase {
  return { ...entry, ...reference, source: source && { format: source.format } };
}
