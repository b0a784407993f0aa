import { transform } from "sucrase";
import { type Compiled, type CompilerInput, type Mistake, positionsOf } from "./compiler.ts";

export default function compileWithSucrase({ path, text, keepsImports }: CompilerInput): Compiled | Mistake {
  try {
    const { code, sourceMap } = transform(text, {
      transforms: ["typescript"],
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
