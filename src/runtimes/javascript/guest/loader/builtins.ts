import { loadBuiltin, loadLazy } from "../core/lazy.ts";
import { natives } from "../core/natives.ts";

const PREFIX = "node:";
const PROVIDED = new Set(
  natives.files.filter((name) => name.startsWith(PREFIX)).map((name) => name.slice(PREFIX.length)),
);

/** They can be imported, since programs and packages often do so without using them. See missing/modules.ts. */
const MISSING = new Set(
  "cluster dgram domain http2 inspector inspector/promises repl sea tls trace_events wasi".split(" "),
);
const NEEDS_PREFIX = /^(test|sea)\b/;

export const builtinModules: readonly string[] = [...PROVIDED, ...MISSING]
  .filter((name) => !NEEDS_PREFIX.test(name) && name !== "sandglass")
  .sort();

/** The built-in module that a specifier names, without its prefix. */
export function builtinName(specifier: string): string | undefined {
  const hasPrefix = specifier.startsWith(PREFIX);
  const name = hasPrefix ? specifier.slice(PREFIX.length) : specifier;
  return (PROVIDED.has(name) || MISSING.has(name)) && (hasPrefix || !NEEDS_PREFIX.test(name)) ? name : undefined;
}

export function requireBuiltin(name: string): unknown {
  return PROVIDED.has(name) ? loadBuiltin(name) : loadLazy("missing/modules").missingModule(name);
}
