import type { Setup } from "../protocol.ts";

// The SDK offers programs Node-API, through which they can have any JavaScript evaluated with the rights of the page.
// It is closed twice over: a program cannot import it, and the SDK's helpers for it are replaced.

/** What a program may import from: system calls, its memory and table, and the tables of dynamic linking. */
const SYSTEM_NAMESPACE = /^(wasi|wasi_unstable|wasi_snapshot_preview1|wasix_(32|64)v1|env|GOT\.(mem|func))$/;
/** The import of the helpers' file, as a bundler or a dev server may have spelled it. */
const BRIDGE_IMPORT = /(\bfrom\s*)["'][^"']*\/inline0\.js[^"']*["']/g;
const REFUSAL = "a program cannot run JavaScript here";

export function systemCallsIn(offered: WebAssembly.Imports): WebAssembly.Imports {
  return Object.fromEntries(Object.entries(offered).filter(([namespace]) => SYSTEM_NAMESPACE.test(namespace)));
}

/** The SDK's script, importing helpers of the same names that do nothing. */
export function glueWithoutBridge({ glue, core }: Setup, urlOf: (script: string) => string): string {
  const text = [glue, ...WebAssembly.Module.imports(core).map(({ name }) => name)].join(" ");
  const names = [...new Set(text.match(/\bwasmer_napi_\w+/g))].map((name) => `refuse as ${name}`);
  const helpers = urlOf(`function refuse() { throw new Error("${REFUSAL}"); } export { ${names} };`);
  return glue.replace(BRIDGE_IMPORT, (_, from) => from + JSON.stringify(helpers));
}
