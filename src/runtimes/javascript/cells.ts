import type { CellSpec } from "../../protocol/messages.ts";
import type { Process, Task } from "../../worker/syscalls.ts";
import type cellSource from "./cell-source.ts";
import type { CellSource } from "./cell-source.ts";
import { parseWith } from "./parse-with.ts";
import type { Scripts } from "./scripts.ts";
import { excerpt } from "./services/trace/excerpt.ts";
import { compileTypeScript } from "./typescript/compile.ts";

/** A cell as the guest library takes it. */
export interface GuestCell extends CellSource, Pick<CellSpec, "name" | "env" | "callArguments"> {}

/** Readies a cell for the engine. Text is the report of a mistake in TypeScript; the engine reports JavaScript's. */
export function* compileCell(process: Process, scripts: Scripts, spec: CellSpec): Task<GuestCell | string> {
  const { code: text, name, env, language, callArguments } = spec;
  const compiled =
    language === "typescript"
      ? yield* compileTypeScript(process, { path: name, text, options: {}, keepsImports: true })
      : { code: text, toOriginal: <Position>(position: Position): Position => position };
  if ("message" in compiled) {
    const place = excerpt({ file: name, ...compiled, source: text.split(/\r?\n/)[compiled.line - 1] });
    return `${place}SyntaxError: ${compiled.message}\n`;
  }
  scripts.add(name, { text, toOriginal: compiled.toOriginal });
  return { ...(yield* parseWith<typeof cellSource>(process, "cells", compiled.code)), name, env, callArguments };
}
