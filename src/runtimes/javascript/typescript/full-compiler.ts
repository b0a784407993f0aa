import ts from "typescript";
import { type Compiled, type CompilerInput, jsxSettingsOf, type Mistake, positionsOf } from "./compiler.ts";

/** Only the older kind of decorator is handed a property's descriptor or key, or can be put on a parameter. */
const LEGACY_DECORATOR =
  /\bPropertyDescriptor\b|\b(Method|Property|Parameter|Class)Decorator\b|\bpropertyKey\b|[(,]\s*@\w/;

function usesLegacyDecorators({ text, options }: CompilerInput): boolean {
  const chosen = options.experimentalDecorators;
  return typeof chosen === "boolean" ? chosen : LEGACY_DECORATOR.test(text) && !text.includes("DecoratorContext");
}

function jsxOptions(file: CompilerInput): ts.CompilerOptions {
  const { isClassic, isDevelopment, source, factory, fragment } = jsxSettingsOf(file);
  if (isClassic) return { jsx: ts.JsxEmit.React, jsxFactory: factory, jsxFragmentFactory: fragment };
  return { jsx: isDevelopment ? ts.JsxEmit.ReactJSXDev : ts.JsxEmit.ReactJSX, jsxImportSource: source };
}

export default function compileWithTypeScript(file: CompilerInput): Compiled | Mistake {
  const experimentalDecorators = usesLegacyDecorators(file);
  const { outputText, sourceMapText, diagnostics } = ts.transpileModule(file.text, {
    fileName: file.path.endsWith("x") ? "file.tsx" : "file.ts",
    reportDiagnostics: true,
    compilerOptions: {
      target: ts.ScriptTarget.ES2022,
      module: ts.ModuleKind.Preserve,
      moduleDetection: ts.ModuleDetectionKind.Legacy,
      verbatimModuleSyntax: file.keepsImports,
      experimentalDecorators,
      // Those decorators put accessors on the prototype, which a defined field would hide.
      useDefineForClassFields: !experimentalDecorators,
      sourceMap: true,
      ...(file.path.endsWith("x") && jsxOptions(file)),
    },
  });
  const problem = diagnostics?.find((diagnostic) => diagnostic.file);
  if (!problem?.file)
    return { code: outputText, positions: positionsOf(JSON.parse(sourceMapText ?? "{}").mappings ?? "") };
  const { line, character } = problem.file.getLineAndCharacterOfPosition(problem.start ?? 0);
  return { message: ts.flattenDiagnosticMessageText(problem.messageText, "\n"), line: line + 1, column: character + 1 };
}

// The first compile is many times slower than the next, and that time belongs to loading.
compileWithTypeScript({
  path: "",
  text: "namespace A { export class B { @c d(e: number) {} } }",
  options: {},
});
