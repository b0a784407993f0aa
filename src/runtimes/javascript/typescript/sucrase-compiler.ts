import { transform } from "sucrase";
import { mapBack, type Outcome, type TypeScriptFile } from "./compiler.ts";

const OPTIONS = { transforms: ["typescript" as const], disableESTransforms: true };

export default function compileWithSucrase({ path, text, keepsImports }: TypeScriptFile): Outcome {
  const options = { ...OPTIONS, keepUnusedImports: keepsImports };
  try {
    const { code } = transform(text, options);
    const withMap = { ...options, filePath: path, sourceMapOptions: { compiledFilename: path } };
    return { code, toOriginal: mapBack(() => JSON.stringify(transform(text, withMap).sourceMap)) };
  } catch (error) {
    const { message, loc } = error as Error & { loc?: { line: number; column: number } };
    if (!loc) throw error;
    return { message: message.replace(/ \(\d+:\d+\)$/, ""), line: loc.line, column: loc.column };
  }
}
