import type { Options } from "sucrase";
import type { Task } from "../../../worker/syscalls.ts";
import type { Inputs } from "./inputs.ts";
import { BuildError } from "./problem.ts";
import { findPackage } from "./resolve.ts";
import type { Tools } from "./tools.ts";
import type { Refusal, Transformed } from "./transform.ts";
import { type CompilerOptions, compilerOptionsFor } from "./tsconfig.ts";

// Sucrase takes the types and JSX out of a file in a few milliseconds, keeps its lines, and needs no 20 MB download.
// esbuild takes a hundred or more, and gets only the files that Sucrase would refuse or get wrong.

export type Syntax = "js" | "jsx" | "ts" | "tsx";

/** Namespaces, decorators, JSX pragmas, computed enum members, `accessor` and `using`. A false alarm only costs time. */
const NEEDS_ESBUILD = [
  /\b(namespace|module)\s+[\w$.]+\s*\{/,
  /(^|[{};(,]|\bexport)[ \t]*@[\p{ID_Start}_$(]/mu,
  /@jsx/,
  /\benum\s+[\w$]+\s*\{[^}]{0,5000}?=\s*([A-Za-z_$][\w$.]*\s*[,}]|`|["'][^"']*["']\s*\+)/,
  /\baccessor\s+[\w$#[]/,
  /\busing\s+[\w$]+\s*([=:]|of\b)/,
];
/** For each character of source: the work, and the memory that the parsers hold. */
const UNITS = 500;
const BYTES = 40;

export function syntaxOf(file: string): Syntax {
  return (/\.[cm]?([jt]sx?)$/.exec(file)?.[1] ?? "js") as Syntax;
}

function jsxOptionsOf(tools: Tools, inputs: Inputs, options: CompilerOptions): CompilerOptions {
  const has = (name: string): boolean => findPackage(inputs, name, tools.root) !== undefined;
  const source = options.jsxImportSource ?? ["react", "preact", "solid-js", "vue"].find(has) ?? "react";
  if (/^(solid-js|@builder\.io\/qwik|@qwik\.dev\/core)$/.test(source))
    throw new BuildError(`The JSX of ${source} needs its own Vite plugin, and devserver runs none.`);
  return { ...options, jsx: options.jsx === "react" ? "react" : "react-jsxdev", jsxImportSource: source };
}

function sucraseOptionsOf(file: string, syntax: Syntax, options: CompilerOptions): Options {
  return {
    transforms: [
      ...(syntax.startsWith("ts") ? ["typescript" as const] : []),
      ...(syntax.endsWith("x") ? ["jsx" as const] : []),
    ],
    disableESTransforms: true,
    keepUnusedImports: options.verbatimModuleSyntax === true,
    jsxRuntime: options.jsx === "react" ? "classic" : "automatic",
    jsxImportSource: options.jsxImportSource,
    jsxPragma: options.jsxFactory,
    jsxFragmentPragma: options.jsxFragmentFactory,
    filePath: file,
  };
}

function transform(tools: Tools, text: string, options?: Options): Task<Transformed | Refusal> {
  return tools.process.offload(text.length * UNITS, text.length * BYTES, `${tools.id}#side`, [text, options]);
}

/** Plain JavaScript for a browser, and what it imports. */
export function* compileScript(
  tools: Tools,
  inputs: Inputs,
  file: string,
  text: string,
  syntax: Syntax,
): Task<Transformed> {
  const given = syntax === "js" ? {} : compilerOptionsFor(inputs, file);
  const options = syntax.endsWith("x") ? jsxOptionsOf(tools, inputs, given) : given;
  const assignsFields = options.useDefineForClassFields === false && /\bclass\s/.test(text);
  if (syntax === "js" || !(assignsFields || NEEDS_ESBUILD.some((pattern) => pattern.test(text)))) {
    const quick = yield* transform(tools, text, syntax === "js" ? undefined : sucraseOptionsOf(file, syntax, options));
    if ("code" in quick) return quick;
  }
  const config = JSON.stringify({ compilerOptions: { ...options, paths: undefined, baseUrl: undefined } });
  const flags = [`--loader=${syntax}`, `--sourcefile=${file}`, `--tsconfig-raw=${config}`, "--target=es2022"];
  const result = yield* transform(tools, yield* tools.esbuild(flags, text));
  if ("code" in result) return result;
  throw new BuildError(result.refusal, syntax === "js" ? { file, line: result.line, column: result.column } : { file });
}
