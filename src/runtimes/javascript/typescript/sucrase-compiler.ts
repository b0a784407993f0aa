import { type Options, transform } from "sucrase";
import { type Compiled, type CompilerInput, jsxSettingsOf, type Mistake, positionsOf } from "./compiler.ts";

function jsxOptions(file: CompilerInput): Options {
  const { isClassic, isDevelopment, source, factory, fragment } = jsxSettingsOf(file);
  return {
    transforms: file.path.endsWith(".jsx") ? ["jsx"] : ["typescript", "jsx"],
    jsxRuntime: isClassic ? "classic" : "automatic",
    production: !isDevelopment,
    jsxImportSource: source,
    jsxPragma: factory,
    jsxFragmentPragma: fragment,
  };
}

export default function compileWithSucrase(file: CompilerInput): Compiled | Mistake {
  const { path, text, keepsImports } = file;
  try {
    const { code, sourceMap } = transform(text, {
      ...(path.endsWith("x") ? jsxOptions(file) : { transforms: ["typescript"] }),
      disableESTransforms: true,
      keepUnusedImports: keepsImports,
      filePath: path,
      sourceMapOptions: { compiledFilename: path },
    });
    return { code, positions: positionsOf(sourceMap?.mappings ?? "") };
  } catch (error) {
    const { message, loc } = error as Error & { loc?: { line: number; column: number } };
    if (!loc) throw error;
    // Sucrase adds the file and the place, which the caller shows in its own way.
    const bare = message.replace(`Error transforming ${path}: `, "").replace(/ \(\d+:\d+\)$/, "");
    return { message: bare, line: loc.line, column: loc.column };
  }
}
