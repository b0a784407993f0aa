import type { Page } from "playwright";
import type { Language, Limits, RunResult } from "sandglass";
import { languageNamed } from "../../src/protocol/languages.ts";
import type { Case } from "../cases.ts";
import { servePackage } from "../package-page.ts";
import { hasWebKit, launchWebKit, NO_WEBKIT, type WebKit } from "../webkit.ts";
import type { Score } from "./suite.ts";

type Snippet = { language: Language; code: string };
type Options = Pick<Case, "stdin" | "files"> & Limits & { diskBytes?: number; env?: Record<string, string> };
type Outcome = RunResult & { wallMs: number };

/** A host on which the package runs. */
export interface Place {
  run(command: Snippet, options: Options): Promise<Outcome>;
  preload(): Promise<void>;
  /** Returns a function that tells whether the workers of this moment still live. */
  watchWorkers(): () => boolean;
}

const LANGUAGES: Language[] = ["javascript", "typescript", "python", "bash"];

const isCompiled = ({ language }: Snippet): boolean =>
  languageNamed(language) === "c" || languageNamed(language) === "cpp";

interface PageRequest {
  readonly command: Snippet;
  readonly options: Options;
  readonly compiler?: string;
}

/** As JSON can carry it. */
type PageOutcome = Omit<Outcome, "artifacts"> & { artifacts: [path: string, bytes: number[]][] };

async function runInPage({ command, options, compiler }: PageRequest): Promise<PageOutcome> {
  const runtimes = compiler ? [(await import(compiler)).clang()] : [];
  const start = performance.now();
  const result = await sandglass.run(command, { ...options, runtimes });
  const wallMs = performance.now() - start;
  return { ...result, wallMs, artifacts: Object.entries(result.artifacts).map(([path, bytes]) => [path, [...bytes]]) };
}

function runnerIn(evaluate: (request: PageRequest) => Promise<PageOutcome>): Place["run"] {
  return async (command, options) => {
    const outcome = await evaluate({ command, options, compiler: isCompiled(command) ? "/dist/clang.js" : undefined });
    const artifacts = outcome.artifacts.map(([path, bytes]) => [path, Uint8Array.from(bytes)]);
    return { ...outcome, artifacts: Object.fromEntries(artifacts) };
  };
}

/** Scores in a WebKit page that has the built package as `sandglass`. */
export async function inWebKit(score: (webkit: WebKit) => Promise<Score>): Promise<Score> {
  if (!hasWebKit()) return { skipped: NO_WEBKIT };
  const [webkit, server] = await Promise.all([launchWebKit(), servePackage()]);
  try {
    await webkit.goTo(server.url);
    await webkit.evaluate('import("/dist/index.js").then((exports) => void (globalThis.sandglass = exports))');
    return await score(webkit);
  } finally {
    await Promise.all([webkit.close(), server.close()]);
  }
}

export const runnerOf = (webkit: WebKit): Place["run"] => runnerIn((request) => webkit.evaluate(runInPage, request));

export function inChromium(page: Page): Place {
  return {
    run: runnerIn((request) => page.evaluate(runInPage, request)),
    preload: (): Promise<void> => page.evaluate((languages) => sandglass.preload(languages), LANGUAGES),
    watchWorkers(): () => boolean {
      const workers = page.workers();
      return (): boolean => workers.length > 0 && workers.every((worker) => page.workers().includes(worker));
    },
  };
}

export async function onNode(): Promise<Place> {
  let deaths = 0;
  process.on("worker", (worker) => worker.once("exit", () => deaths++));
  const { run, preload } = await import("../built-package.ts");
  const { clang }: typeof import("sandglass/clang") = await import(
    new URL("../../dist/clang.node.js", import.meta.url).href
  );
  return {
    async run(command: Snippet, options: Options): Promise<Outcome> {
      const start = performance.now();
      const result = await run(command, { ...options, runtimes: isCompiled(command) ? [clang()] : [] });
      return { ...result, artifacts: result.artifacts, wallMs: performance.now() - start };
    },
    preload: (): Promise<void> => preload(LANGUAGES),
    watchWorkers(): () => boolean {
      const before = deaths;
      return (): boolean => deaths === before;
    },
  };
}
