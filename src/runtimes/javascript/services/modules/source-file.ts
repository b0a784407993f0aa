import { dirname } from "../../../../fs/paths.ts";
import type { Task } from "../../../../worker/syscalls.ts";
import { compileTypeScript, isTypeScript } from "../../typescript/compile.ts";
import type { ProcessContext } from "../service.ts";
import { excerpt } from "../trace/excerpt.ts";
import { urlOf } from "./file-url.ts";
import { codedError, type Packages, readText } from "./packages.ts";
import type { TsConfigs } from "./ts-configs.ts";

/** JavaScript or JSON. The format is left out when only the syntax can tell. */
export interface SourceFile {
  readonly source: string;
  readonly format: "commonjs" | "module" | "json" | undefined;
}

function formatOf(path: string, packages: Packages): SourceFile["format"] {
  if (path.endsWith(".json")) return "json";
  if (/\.m[jt]s$/.test(path)) return "module";
  // TypeScript says `import` whatever it is to be compiled to.
  if (path.endsWith(".cjs")) return "commonjs";
  const type = packages.around(dirname(path))?.type;
  if (type === "module" && !path.endsWith(".cts")) return "module";
  return type === "commonjs" && !isTypeScript(path) ? "commonjs" : undefined;
}

export function* readSourceFile(
  context: ProcessContext,
  packages: Packages,
  configs: TsConfigs,
  path: string,
): Task<SourceFile> {
  const [, extension] = /\.(node|wasm)$/.exec(path) ?? [];
  if (extension)
    throw codedError("ERR_NOT_PROVIDED", `Loading a .${extension} file is not available in this sandbox: ${path}`);
  // Two slashes for two characters, so that positions stay true.
  const text = readText(context, path).replace(/^#!/, "//");
  const format = formatOf(path, packages);
  if (!isTypeScript(path)) return { source: text, format };
  const outcome = yield* compileTypeScript(context.process, {
    path,
    text,
    options: configs.around(dirname(path)).options,
  });
  const toOriginal = "code" in outcome ? outcome.toOriginal : undefined;
  for (const name of [path, urlOf(path)]) context.scripts.add(name, { text, toOriginal });
  if ("code" in outcome) return { source: outcome.code, format };
  throw new SyntaxError(
    `${outcome.message}\n\n${excerpt({ file: path, ...outcome, source: text.split(/\r?\n/)[outcome.line - 1] }).trimEnd()}`,
  );
}
