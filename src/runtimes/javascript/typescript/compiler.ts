import { decode } from "@jridgewell/sourcemap-codec";
import type { Position } from "../scripts.ts";

// The compilers run on a side worker, so all that goes in and comes out is plain data.

export interface CompilerInput {
  readonly path: string;
  readonly text: string;
  /** For a cell, whose imports later cells may use. */
  readonly keepsImports?: boolean;
  /** From the nearest tsconfig.json. */
  readonly options: Readonly<Record<string, unknown>>;
}

export interface JsxSettings {
  /** The classic runtime calls `factory`, which the file imports itself. The automatic one imports from `source`. */
  readonly isClassic: boolean;
  readonly isDevelopment: boolean;
  readonly source: string;
  readonly factory: string;
  readonly fragment: string;
}

/** A comment such as `@jsx h` outranks tsconfig.json. With neither, JSX is automatic, as in new React projects. */
export function jsxSettingsOf({ text, options }: CompilerInput): JsxSettings {
  const pragma = (name: string): string | undefined =>
    new RegExp(`(?:/[*/]|\\*)[ \\t]*@${name}[ \\t]+([^\\s*]+)`).exec(text)?.[1];
  const mode = `${options.jsx}`.toLowerCase();
  const [factory, source] = [pragma("jsx"), pragma("jsxImportSource")];
  const isConfiguredClassic = mode === "react" || (!mode.startsWith("react-jsx") && Boolean(options.jsxFactory));
  const runtime = pragma("jsxRuntime") ?? (!source && (factory || isConfiguredClassic) ? "classic" : "automatic");
  return {
    isClassic: runtime === "classic",
    isDevelopment: mode === "react-jsxdev",
    source: source ?? `${options.jsxImportSource ?? "react"}`,
    factory: factory ?? `${options.jsxFactory ?? "React.createElement"}`,
    fragment: pragma("jsxFrag") ?? `${options.jsxFragmentFactory ?? "React.Fragment"}`,
  };
}

export type Mistake = { readonly message: string } & Position;

export interface Compiled {
  readonly code: string;
  /** Four numbers for each token, in order: its line and column in `code`, and those in the source. All count from 1. */
  readonly positions: Int32Array;
}

/** What each compiler's asset exports. */
export type Compiler = (file: CompilerInput) => Compiled | Mistake;

/** From the `mappings` of a source map. */
export function positionsOf(mappings: string): Int32Array {
  const positions: number[] = [];
  for (const [line, segments] of decode(mappings).entries()) {
    for (const [column, , sourceLine, sourceColumn = 0] of segments) {
      if (sourceLine !== undefined) positions.push(line + 1, column + 1, sourceLine + 1, sourceColumn + 1);
    }
  }
  return Int32Array.from(positions);
}
