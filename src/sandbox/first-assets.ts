import { assetFiles } from "#generated";
import type { AssetName, RunSpec, RuntimeLanguage } from "../worker/protocol.ts";

const JAVASCRIPT: readonly AssetName[] = ["quickjs", "node-core"];
const PYTHON: readonly AssetName[] = ["python-host", "python", "python-image", "python-library"];

/** What `preload` fetches, beside the kernel. */
export const ASSETS_OF: Readonly<Record<RuntimeLanguage, readonly AssetName[]>> = {
  javascript: [...JAVASCRIPT, "node-library"],
  typescript: [...JAVASCRIPT, "node-library", "side-worker", "sucrase"],
  python: PYTHON,
  bash: Object.keys(assetFiles).filter((name) => name.startsWith("shell-")) as AssetName[],
};

export const startsWithTypeScript = (spec: RunSpec): boolean =>
  spec.kind !== "relay" && spec.argv[0] === "node" && /\.[cm]?ts$/.test(spec.argv[1] ?? "");

/** What a command is sure to need, so that the page need not wait for a worker to start and ask. */
export function firstAssetsOf(spec: RunSpec): readonly AssetName[] {
  const [program = ""] = spec.kind === "relay" ? [] : spec.argv;
  if (program === "node") return JAVASCRIPT;
  if (program === "bash") return ["shell-bash"];
  return /^python3?$/.test(program) ? PYTHON : [];
}
