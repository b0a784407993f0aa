import type { EvaluateOptions } from "../../evaluator.ts";
import type { SourceFile } from "../../services/modules/source-file.ts";
import type { ModulesService } from "../../services/modules.ts";
import { service } from "../core/host.ts";
import { natives } from "../core/natives.ts";
import type { AnyFunction } from "../core/validate.ts";
import { framesOf } from "../trace/stack.ts";

export const modules = service<ModulesService>("modules");

export const COMMONJS_PARAMETERS = ["exports", "require", "module", "__filename", "__dirname"];

export function evaluate(source: string, filename: string, options?: EvaluateOptions): unknown {
  return natives.call("code.evaluate", source, filename, options);
}

export function compileCommonJs(source: string, filename: string): AnyFunction {
  const body = evaluate(source, filename, { parameters: COMMONJS_PARAMETERS }) as AnyFunction;
  return Object.defineProperty(body, "name", { value: "Object.<anonymous>" });
}

/** Whether code that is no script may be an ES module. If it is neither, this decides whose error is shown. */
export function looksLikeModule(error: unknown, source: string): boolean {
  if (!(error instanceof SyntaxError)) return false;
  const [place] = framesOf(error);
  return (
    modules.hasModuleSyntax(source) ||
    /\b(await|import|export)\b/.test(place?.source ?? "") ||
    /'(exports|require|module|__(file|dir)name)' has already/.test(error.message)
  );
}

export type Compiled =
  | { readonly format: "commonjs"; readonly body: AnyFunction }
  | { readonly format: "module" | "json"; readonly source: string };

/** As Node does, takes a file whose name and package leave it open for CommonJS, unless only a module can say that. */
export function compile({ source, format }: SourceFile, filename: string): Compiled {
  if (format === "module" || format === "json") return { format, source };
  try {
    return { format: "commonjs", body: compileCommonJs(source, filename) };
  } catch (error) {
    if (format === undefined && looksLikeModule(error, source)) return { format: "module", source };
    throw error;
  }
}

/** Files that were compiled to learn their format, and have not yet run. */
const waiting = new Map<string, Compiled>();
const formats = new Map<string, Compiled["format"]>();

export function takeFile(path: string): Compiled {
  const compiled = waiting.get(path) ?? compile(modules.read(path), path);
  waiting.delete(path);
  formats.set(path, compiled.format);
  return compiled;
}

export function formatOf(path: string): Compiled["format"] {
  if (!formats.has(path)) waiting.set(path, takeFile(path));
  return formats.get(path) as Compiled["format"];
}

export const directoryOf = (path: string): string => path.slice(0, path.lastIndexOf("/")) || "/";
