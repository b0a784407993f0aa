import type { Match, Sandbox } from "sandglass";

const SEARCH_MS = 20_000;
/** Enough for more matches than a tool returns, unless their lines are very long. */
const MAX_OUTPUT_BYTES = 4 * 2 ** 20;

export interface PatternSearch {
  readonly pattern: string;
  readonly path: string;
  readonly glob: string | undefined;
  readonly maxMatches: number;
  readonly signal: AbortSignal | undefined;
}

/**
 * Searches inside the sandbox, since a pattern can take for ever and nothing could stop it on the page.
 * Gives the reason if that fails. `at` is about where a line's first match starts.
 */
export async function searchPattern(
  box: Sandbox,
  { pattern, path, glob, maxMatches, signal }: PatternSearch,
): Promise<{ found: (Match & { at: number })[]; isCut: boolean } | string> {
  const isFolder = (await box.files.stat(path))?.type === "directory";
  const flags = ["--no-ignore", "--hidden", "--null", "--with-filename", "--column", ...(glob ? ["--glob", glob] : [])];
  const argv = ["/usr/bin/rg", ...flags, "-e", pattern, "--", isFolder ? "." : path];
  const limits = { timeoutMs: SEARCH_MS, maxOutputBytes: MAX_OUTPUT_BYTES };
  const { stdout, stderr, exitCode, stoppedBy } = await box.run(argv, {
    cwd: isFolder ? path : "/",
    signal,
    ...limits,
  });
  if (stoppedBy && stoppedBy !== "output")
    return `The search was stopped (${stoppedBy}). Use a simpler pattern, or a smaller folder.`;
  if (exitCode === 2 && stdout === "") return stderr.slice(0, 500).trim();
  const found: (Match & { at: number })[] = [];
  for (const [, name = "", line, column, text = ""] of stdout.matchAll(/([^\0]*)\0(\d+):(\d+):(.*?)\r?\n/gsy)) {
    const file = isFolder ? path.replace(/\/$/, "") + name.slice(1) : path;
    if (found.push({ path: file, line: Number(line), text, at: Number(column) - 1 }) === maxMatches) break;
  }
  return { found, isCut: stoppedBy !== null };
}
