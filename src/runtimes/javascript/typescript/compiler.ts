import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import type { Position } from "../scripts.ts";

export interface TypeScriptFile {
  readonly path: string;
  readonly text: string;
  /** For a cell, whose imports later cells may use. */
  readonly keepsImports?: boolean;
  /** The text of the nearest tsconfig.json. */
  config(): string | undefined;
}

export type Outcome =
  | { readonly code: string; readonly toOriginal: (position: Position) => Position }
  | ({ readonly message: string } & Position);

/** What each compiler's asset exports. */
export type Compiler = (file: TypeScriptFile) => Outcome;

/** The map is made only when a trace needs it. */
export function mapBack(makeMap: () => string): (position: Position) => Position {
  let map: TraceMap | undefined;
  return (position: Position): Position => {
    map ??= new TraceMap(makeMap());
    const { line, column } = originalPositionFor(map, {
      line: Math.max(1, position.line),
      column: position.column - 1,
    });
    return line === null ? position : { line, column: column + 1 };
  };
}
