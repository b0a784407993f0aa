import type { AssetName } from "../../protocol/messages.ts";
import { loadPart } from "../api/load-part.ts";
import type { SidePool } from "./side-pool.ts";

export const loadSideWorkers = async (): Promise<SidePool> => (await loadPart(import("./side-pool.ts"))).sidePool;

/** Starts one and loads a script in it, ahead of the first call. */
export async function warmSideWorker(script: AssetName): Promise<void> {
  await (await loadSideWorkers()).warm(script);
}
