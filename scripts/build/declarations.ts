import ts from "typescript";
import { SUBPATHS } from "./subpaths.ts";

/** The declaration files that the package's entries reach, by their paths in dist. */
export function buildDeclarations(): [string, string][] {
  const files = new Map<string, string>();
  const paths = new Set(["src/index.ts", ...Object.values(SUBPATHS)]);
  for (const path of paths) {
    const { outputText, diagnostics = [] } = ts.transpileDeclaration(ts.sys.readFile(path) ?? "", { fileName: path });
    if (diagnostics.length > 0)
      throw new Error(`${path}: ${ts.flattenDiagnosticMessageText(diagnostics[0]?.messageText, "\n")}`);
    for (const [, specifier = ""] of outputText.matchAll(/"(\.[^"]+\.ts)"/g)) {
      paths.add(new URL(specifier, `file:///${path}`).pathname.slice(1));
    }
    // The public types need `AsyncDisposable`, whatever the user's own settings.
    const header = path === "src/index.ts" ? '/// <reference lib="esnext.disposable" />\n' : "";
    files.set(
      path.replace(/^src(.*)\.ts$/, "types$1.d.ts"),
      header + outputText.replace(/"(\.[^"]+)\.ts"/g, '"$1.js"'),
    );
  }
  return [...files];
}
