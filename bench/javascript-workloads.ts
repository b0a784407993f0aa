// Programs that need nothing but `console.log`, so that a bare engine can run them too.

import { readFileSync } from "node:fs";

const read = (path: string): string => readFileSync(`node_modules/${path}`, "utf8");
const quoted = (path: string): string => JSON.stringify(readFileSync(path, "utf8"));

/** An expression for a library's exports. It is part of the program, so loading it is timed too. */
function library(path: string): string {
  return `((module) => (((exports, require, process) => {\n${read(path)}\n})(module.exports, () => ({})), module.exports))({ exports: {} })`;
}

/** What exercises and contests ask for, by name. They are model-written. */
export const ALGORITHMS: readonly (readonly [name: string, code: string])[] = readFileSync(
  "bench/algorithms.txt",
  "utf8",
)
  .split(/^=== /m)
  .slice(1)
  .map((part) => [part.slice(0, part.indexOf("\n")), part.slice(part.indexOf("\n"))]);

export const LIBRARIES: Readonly<Record<string, () => string>> = {
  "tsc checks a file": () => `const ts = ${library("typescript/lib/typescript.js")};
const files = {
  "lib.d.ts": ${JSON.stringify(["es5", "es2015.core", "es2015.collection"].map((name) => read(`typescript/lib/lib.${name}.d.ts`)).join(""))},
  "main.ts": ${quoted("src/fs/ordered-map.ts")},
};
const host = {
  getSourceFile: (name, version) => files[name] && ts.createSourceFile(name, files[name], version),
  getDefaultLibFileName: () => "lib.d.ts", getCurrentDirectory: () => "", getCanonicalFileName: (name) => name,
  useCaseSensitiveFileNames: () => true, getNewLine: () => "\\n", fileExists: (name) => name in files,
  readFile: (name) => files[name], writeFile: (name, text) => console.log(text.length),
};
const program = ts.createProgram(["main.ts"], { strict: true, target: ts.ScriptTarget.ES2020 }, host);
console.log(ts.getPreEmitDiagnostics(program).length);
program.emit();`,
  "marked renders the README 30 times": () => `const { marked } = ${library("marked/lib/marked.umd.js")};
const text = ${quoted("README.md")};
console.log(Array.from({ length: 30 }, () => marked.parse(text).length)[29]);`,
  "acorn parses itself 5 times": () => `const acorn = ${library("acorn/dist/acorn.js")};
const text = ${quoted("node_modules/acorn/dist/acorn.js")};
console.log(Array.from({ length: 5 }, () => acorn.parse(text, { ecmaVersion: 2022 }).end)[4]);`,
  "bcryptjs hashes at cost 8": () => `globalThis.setTimeout ??= () => {};
const bcrypt = ${library("bcryptjs/umd/index.js")};
console.log(bcrypt.hashSync("correct horse", "$2b$08$abcdefghijklmnopqrstuu"));`,
};
