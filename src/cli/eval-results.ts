import { appendFileSync, existsSync, readFileSync, realpathSync, renameSync, statSync } from "node:fs";
import type { CaseResult } from "sandglass/eval";
import { badUsage } from "./command.ts";
import { onHost, writeHostFile } from "./host-files.ts";
import { toJson } from "./print.ts";

const linesOf = (results: readonly CaseResult[]): string => results.map((result) => `${toJson(result)}\n`).join("");

function parsed(line: string): CaseResult | undefined {
  try {
    const result = JSON.parse(line);
    return typeof result.fingerprint === "string" && typeof result.verdict === "string" ? result : undefined;
  } catch {
    return undefined;
  }
}

/** JSON Lines, written as each case ends, so that a kill loses only the cases that were running. */
export class ResultsFile {
  readonly earlier: CaseResult[] = [];
  readonly #path: string;

  constructor(path: string, resumes: boolean) {
    this.#path = path;
    const text = resumes && existsSync(path) ? onHost("read", path, () => readFileSync(path, "utf8")) : "";
    const lines = text.split("\n");
    for (const [index, line] of lines.entries()) {
      const result = parsed(line);
      // A kill may have cut the last line short.
      const isCut = index === lines.length - 1 && '{"id":'.startsWith(line.slice(0, 6));
      if (result) this.earlier.push(result);
      else if (line.trim() && !isCut)
        throw badUsage(
          `${path}, line ${index + 1}: this is not a result of sandglass eval.`,
          "Give --out the earlier run's file.",
        );
    }
    this.#replace(this.earlier);
  }

  add(result: CaseResult): void {
    onHost("write", this.#path, () => appendFileSync(this.#path, linesOf([result])));
  }

  /** In the cases' order, and without results of cases that have changed. */
  finish(results: readonly CaseResult[]): void {
    if (statSync(this.#path).isFile()) this.#replace(results);
  }

  #replace(results: readonly CaseResult[]): void {
    const path = this.#path;
    onHost("write", path, () => {
      if (results.length === 0 || !statSync(path).isFile()) return writeHostFile(path, "");
      const real = realpathSync(path);
      writeHostFile(`${real}.draft`, linesOf(results));
      renameSync(`${real}.draft`, real);
    });
  }
}
