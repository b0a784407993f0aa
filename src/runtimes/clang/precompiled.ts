import { readContent } from "../../fs/content.ts";
import { attempt } from "../../fs/errno.ts";
import { dirname } from "../../fs/paths.ts";
import type { Process, ProcessFiles, Task } from "../../worker/syscalls.ts";
import { preambleOf } from "./preamble.ts";
import { runtimePart, textContent } from "./runtime-parts.ts";
import type { Session } from "./session.ts";
import { INCLUDE_FOLDERS, SCRATCH, type Toolchain } from "./toolchain.ts";

const HEAD_BYTES = 16_384;
const HEADER = "includes.h";
const ACTIONS = ["-emit-obj", "-S", "-fsyntax-only"];
/** These bring in files of the sandbox's, or would list the precompiled header among a program's own. */
const UNSUITED = /^-(include|imacros|isystem|idirafter|dependency-file|fmodule|nostd|x$)/;
/** These take a value, and do not bear on what a header means. */
const PARTICULAR = ["-o", "-main-file-name", "-dumpdir", "-I", "-iquote"];

function headOf(files: ProcessFiles, path: string): string | undefined {
  const head = new Uint8Array(HEAD_BYTES);
  return attempt(() => new TextDecoder().decode(head.subarray(0, readContent(files.contentOf(path), 0, head))));
}

/** The flags for a compile of C++ that lets it skip the standard headers at the top of its source, if it can. */
export function* precompiledFlags(
  process: Process,
  toolchain: Toolchain,
  session: Session,
  step: readonly string[],
): Task<string[]> {
  const { files } = process;
  const [flags, [, language, source = ""]] = [step.slice(0, -3), step.slice(-3)];
  if (language !== "c++" || !flags.some((flag) => ACTIONS.includes(flag)) || flags.some((flag) => UNSUITED.test(flag)))
    return [];
  const isSystem = (name: string): boolean =>
    INCLUDE_FOLDERS.some((folder) => session.mounts.own.kindOf(`${folder}/${name}`) === "file");
  const ownFolders = flags.filter((_, index) => flags[index - 1] === "-I");
  const hidesSystem = (folder: string): boolean =>
    attempt(() => files.readdir(folder))?.some(([name]) => isSystem(name)) ?? false;
  if (ownFolders.some(hidesSystem)) return [];
  const names = preambleOf(source, headOf(files, source) ?? "", {
    isSystem,
    read(name, includer) {
      for (const folder of [includer.includes("/") ? dirname(includer) : ".", ...ownFolders]) {
        const text = headOf(files, `${folder}/${name}`);
        if (text !== undefined) return [`${folder}/${name}`, text];
      }
      return undefined;
    },
  });
  // C's headers are read faster than a precompiled one is made.
  if (names.every((name) => name.endsWith(".h") && !name.startsWith("bits/"))) return [];
  const shared = flags.filter(
    (flag, index) =>
      !(PARTICULAR.includes(flag) || PARTICULAR.includes(flags[index - 1] ?? "") || ACTIONS.includes(flag)) &&
      !/^-(W|w$|pedantic|fcolor-diagnostics$|v$)/.test(flag),
  );
  const text = names.map((name) => `#include <${name}>\n`).join("");
  const argv = [...shared, "-emit-pch", "-fpch-instantiate-templates", "-x", "c++-header", `${SCRATCH}/${HEADER}`];
  const header = yield* runtimePart(process, toolchain, argv, { [HEADER]: text });
  if (!header) return [];
  session.place(HEADER, textContent(text));
  return ["-include-pch", session.place("includes.pch", header), "-fno-validate-pch"];
}
