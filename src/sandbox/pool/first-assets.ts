import { assetFiles } from "#generated";
import { LANGUAGES, type Language, languageNamed } from "../../protocol/languages.ts";
import type { AssetName, RunSpec } from "../../protocol/messages.ts";

/** What `preload` fetches, beside the kernel. */
export function assetsOf(language: Language): AssetName[] {
  const { firstAssets = [], laterAssets = [] } = LANGUAGES[language];
  const later = Object.keys(assetFiles).filter((name) => laterAssets.some((start) => name.startsWith(start)));
  return [...firstAssets, ...(later as AssetName[])];
}

export const startsWithTypeScript = (spec: RunSpec): boolean =>
  spec.kind !== "relay" && spec.argv[0] === "node" && /\.([cm]?ts|[jt]sx)$/.test(spec.argv[1] ?? "");

/** A language's command is also one of its names. */
export function firstAssetsOf(spec: RunSpec): readonly AssetName[] {
  const language = spec.kind === "relay" ? undefined : languageNamed(spec.argv[0] ?? "");
  return (language && LANGUAGES[language].firstAssets) ?? [];
}
