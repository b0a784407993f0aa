import { SandboxError } from "../../errors.ts";

/** The oldest browsers that Sandglass runs in. `npm run compat` holds the source to them. */
export const FLOOR = { Safari: 17, Chrome: 120, Firefox: 125 } as const;

/** For each of them, one of these came with that very version. */
export const SENTINELS: readonly (readonly [owner: "URL" | "Intl", member: string])[] = [
  ["URL", "canParse"],
  ["Intl", "Segmenter"],
];

/** An older browser would otherwise fail much later, and only in the programs that meet what it lacks. */
export function demandSupportedBrowser(): void {
  const missing = SENTINELS.find(([owner, member]) => !(member in globalThis[owner]));
  if (missing) {
    const versions = Object.entries(FLOOR).map((entry) => entry.join(" "));
    throw new SandboxError("unsupported", `This browser is too old to run code: it has no ${missing.join(".")}.`, {
      hint: `Update it. The oldest that work are ${versions.join(", ")}, and iOS or iPadOS ${FLOOR.Safari}.`,
    });
  }
  if (typeof WebAssembly === "undefined") {
    throw new SandboxError("unsupported", "This browser has WebAssembly turned off, so it cannot run code.", {
      hint: "In Safari, exclude this site from Lockdown Mode.",
    });
  }
}
