import type { Page } from "playwright";

export interface WasiTestRun {
  readonly argv: readonly string[];
  readonly files: Readonly<Record<string, Uint8Array | string>>;
  readonly cwd?: string;
  readonly stdin?: string;
}

export interface Ending {
  readonly exitCode: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a command in the page. Files cross as base64, which Playwright passes on far faster than bytes. */
export function runInPage(page: Page, run: WasiTestRun): Promise<Ending> {
  const files = Object.entries(run.files).map(([path, data]) => [path, Buffer.from(data).toString("base64")] as const);
  return page.evaluate(
    async ({ argv, files, ...options }) => {
      const decoded: Record<string, Uint8Array> = {};
      for (const [path, text] of files) {
        decoded[path] = new Uint8Array(await (await fetch(`data:;base64,${text}`)).arrayBuffer());
      }
      const { exitCode, stdout, stderr } = await sandglass.run(argv, { ...options, files: decoded });
      return { exitCode, stdout, stderr };
    },
    { ...run, files },
  );
}

/** What is wrong with an ending, if anything. */
export function differenceOf(ending: Ending, expected: Partial<Ending>): string | undefined {
  const wrong = (["exitCode", "stdout", "stderr"] as const).filter(
    (field) => expected[field] !== undefined && ending[field] !== expected[field],
  );
  if (wrong.length === 0) return undefined;
  const lines = wrong.map(
    (field) => `${field} is ${JSON.stringify(ending[field])}, not ${JSON.stringify(expected[field])}`,
  );
  return [...lines, ...(wrong.includes("stderr") ? [] : [ending.stderr.trim()])].join("\n");
}
