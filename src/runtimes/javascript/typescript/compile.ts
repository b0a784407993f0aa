import { attempt } from "../../../fs/errno.ts";
import { descendants, directoryAt, ROOT_INO } from "../../../fs/tree.ts";
import type { Process } from "../../../worker/process.ts";
import type { Task } from "../../../worker/task.ts";
import type { Compiler, Outcome, TypeScriptFile } from "./compiler.ts";

type CompilerName = "sucrase" | "typescript";

/** Namespaces, decorators, `accessor` and `using`: Sucrase drops them or passes them on to an engine without them. */
const NEEDS_FULL_COMPILER = [
  /\b(namespace|module)\s+[\w$.]+\s*\{/,
  /(^|[{};(,]|\bexport)[ \t]*@[\p{ID_Start}_$(]/mu,
  // Sucrase takes a member for a number unless it is a plain string literal.
  /\benum\s+[\w$]+\s*\{[^}]{0,5000}?=\s*([A-Za-z_$][\w$.]*\s*[,}]|`|["'][^"']*["']\s*\+)/,
  /\baccessor\s+[\w$#[]/,
  /\busing\s+[\w$]+\s*([=:]|of\b)/,
];

/** For each character of source: the work, and the memory that the compiler holds while it works. */
const COSTS: Readonly<Record<CompilerName, { units: number; bytes: number }>> = {
  sucrase: { units: 300, bytes: 30 },
  typescript: { units: 5000, bytes: 100 },
};

export const isTypeScript = (path: string): boolean => /\.[cm]?ts$/.test(path);

/** A false alarm, as from a string, only costs the larger download. */
function compilerFor(text: string): CompilerName {
  return NEEDS_FULL_COMPILER.some((pattern) => pattern.test(text)) ? "typescript" : "sucrase";
}

/** Removes the types. They are not checked. */
export function* compileTypeScript(process: Process, file: TypeScriptFile): Task<Outcome> {
  const name = compilerFor(file.text);
  const compile = yield* process.script<Compiler>(name);
  const { units, bytes } = COSTS[name];
  return process.work(file.text.length * units, file.text.length * bytes, () => compile(file));
}

/** Loads the compilers for each TypeScript file that the process could import, outside node_modules. */
export function* preloadCompilers(process: Process): Task<void> {
  const { files, job, argv } = process;
  const { tree } = job.replica.fs;
  const everything = descendants(tree, { path: "/", inode: directoryAt(tree, ROOT_INO) });
  const paths = [...argv, ...Array.from(everything, ({ path }) => path)];
  for (const path of paths.filter((path) => isTypeScript(path) && !/\/node_modules\/|\.d\.[cm]?ts$/.test(path))) {
    const bytes = attempt(() => files.readFile(path));
    if (bytes) yield* process.script(compilerFor(new TextDecoder().decode(bytes)));
  }
}
