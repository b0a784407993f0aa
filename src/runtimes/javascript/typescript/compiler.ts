import { decode } from "@jridgewell/sourcemap-codec";
import type { Position } from "../scripts.ts";

// The compilers run on a side worker, so all that goes in and comes out is plain data.

export interface CompilerInput {
  readonly path: string;
  readonly text: string;
  /** For a cell, whose imports later cells may use. */
  readonly keepsImports?: boolean;
  /** The text of the nearest tsconfig.json. */
  readonly config: string | undefined;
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
