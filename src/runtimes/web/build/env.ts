import { childPath } from "../../../fs/paths.ts";
import type { Inputs } from "./inputs.ts";
import type { Tools } from "./tools.ts";

/** A later one wins. */
const ENV_FILES = [".env", ".env.local", ".env.development", ".env.development.local"];
const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|([^#\r\n]*))/gm;

/** `import.meta.env`. As in Vite, a page sees only the variables that start with VITE_. */
export function envOf({ process, root }: Tools, inputs: Inputs): Record<string, string | boolean> {
  const values = new Map<string, string>();
  const expand = (text: string): string =>
    text.replace(/\$\{(\w+)\}|\$(\w+)/g, (_all, braced, bare) => values.get(braced ?? bare) ?? "");
  for (const path of ENV_FILES.map((name) => childPath(root, name))) {
    if (inputs.kindOf(path) !== "file") continue;
    for (const [, name = "", double, single, plain = ""] of inputs.text(path).matchAll(ASSIGNMENT))
      values.set(name, single ?? expand(double?.replaceAll("\\n", "\n") ?? plain.trim()));
  }
  const shown = [...values, ...Object.entries(process.env)].filter(([name]) => name.startsWith("VITE_"));
  return { ...Object.fromEntries(shown), BASE_URL: "/", MODE: "development", DEV: true, PROD: false, SSR: false };
}
