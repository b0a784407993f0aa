import { assetFiles } from "#generated";
import type { AssetName, RuntimeLanguage } from "../worker/protocol.ts";

const JAVASCRIPT: readonly AssetName[] = ["quickjs", "node-core"];
const PYTHON: readonly AssetName[] = ["python-host", "python", "python-image", "python-library"];

/** What `preload` fetches, beside the kernel. */
export const ASSETS_OF: Readonly<Record<RuntimeLanguage, readonly AssetName[]>> = {
  javascript: [...JAVASCRIPT, "node-library"],
  typescript: [...JAVASCRIPT, "node-library", "sucrase"],
  python: PYTHON,
  bash: Object.keys(assetFiles).filter((name) => name.startsWith("shell-")) as AssetName[],
};

/** What a command is sure to need, so that the page need not wait for a worker to start and ask. */
export function firstAssetsOf([program = "", file = ""]: readonly string[]): readonly AssetName[] {
  if (program === "node") return /\.[cm]?ts$/.test(file) ? [...JAVASCRIPT, "sucrase"] : JAVASCRIPT;
  if (program === "bash") return ["shell-bash"];
  return /^python3?$/.test(program) ? PYTHON : [];
}
