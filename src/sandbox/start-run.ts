import { assetFiles } from "#generated";
import type { RuntimeLanguage } from "../worker/protocol.ts";
import type { ActiveRun } from "./active-run.ts";
import { download, type PackageAsset } from "./asset-loader.ts";
import { pool } from "./pool.ts";

const JAVASCRIPT: readonly PackageAsset[] = ["kernel", "quickjs", "node-library"];
export const FIRST_ASSETS: Readonly<Record<RuntimeLanguage, readonly PackageAsset[]>> = {
  javascript: JAVASCRIPT,
  typescript: [...JAVASCRIPT, "sucrase"],
  python: ["kernel", "python", "python-host", "python-image", "python-library"],
  bash: ["kernel", ...(Object.keys(assetFiles).filter((name) => name.startsWith("shell-")) as PackageAsset[])],
};

/** Starts the downloads that this command is sure to need, without waiting for a worker to start and ask. */
function prefetch([program = "", file = ""]: readonly string[]): void {
  if (program === "node") FIRST_ASSETS[/\.[cm]?ts$/.test(file) ? "typescript" : "javascript"].forEach(download);
  else if (program === "bash") (["kernel", "shell-bash"] as const).forEach(download);
  else if (/^python3?$/.test(program)) FIRST_ASSETS.python.forEach(download);
}

export function startRun(run: ActiveRun): ActiveRun {
  if (!run.isStopping) prefetch(run.spec.argv);
  pool.submit(run);
  return run;
}
