import { transform } from "sucrase";
import { mapBack, type Outcome, type TypeScriptFile } from "./compiler.ts";

const OPTIONS = { transforms: ["typescript" as const], disableESTransforms: true };

export default function compileWithSucrase({ path, text }: TypeScriptFile): Outcome {
  try {
    const { code } = transform(text, OPTIONS);
    const withMap = { ...OPTIONS, filePath: path, sourceMapOptions: { compiledFilename: path } };
    return { code, toOriginal: mapBack(() => JSON.stringify(transform(text, withMap).sourceMap)) };
  } catch (error) {
    const { message, loc } = error as Error & { loc?: { line: number; column: number } };
    if (!loc) throw error;
    return { message: message.replace(/ \(\d+:\d+\)$/, ""), line: loc.line, column: loc.column };
  }
}
