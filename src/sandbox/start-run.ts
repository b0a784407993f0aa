import type { ActiveRun } from "./active-run.ts";
import { download } from "./asset-loader.ts";
import { firstAssetsOf } from "./first-assets.ts";
import { pool } from "./pool.ts";

export function startRun(run: ActiveRun): ActiveRun {
  pool.submit(run);
  if (!run.isStopping) firstAssetsOf(run.spec.argv).forEach(download);
  return run;
}
