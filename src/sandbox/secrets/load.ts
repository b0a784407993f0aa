import { loadPart } from "../api/load-part.ts";
import type { Masker } from "./masker.ts";

/** Nothing, and so no wait, if there are no secrets. */
export function loadMasker(secrets: Readonly<Record<string, string>> = {}): Promise<Masker> | undefined {
  const values = Object.values(secrets).filter(Boolean);
  return values.length > 0 ? loadPart(import("./masker.ts")).then(({ Masker }) => new Masker(values)) : undefined;
}
