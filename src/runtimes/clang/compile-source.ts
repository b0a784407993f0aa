import type { OpenFile, Process, Task } from "../../worker/syscalls.ts";
import { withoutLargeZeros } from "./large-arrays.ts";
import { precompiledFlags } from "./precompiled.ts";
import { textContent } from "./runtime-parts.ts";
import type { Session } from "./session.ts";
import { SCRATCH, type Toolchain } from "./toolchain.ts";

const TEXT_FORM = "module.ll";

/** One step of the compiler proper. Its arguments end with `-o OUTPUT -x LANGUAGE SOURCE`. */
export function* compileSource(
  process: Process,
  toolchain: Toolchain,
  session: Session,
  step: readonly string[],
  streams: Readonly<Record<number, OpenFile>>,
): Task<number> {
  const argv = step.toSpliced(2, 0, ...(yield* precompiledFlags(process, toolchain, session, step)));
  if (!step.includes("-emit-obj") || step.at(-5) !== "-o") return yield* session.run(argv, streams);
  const path = `${SCRATCH}/${TEXT_FORM}`;
  const exitCode = yield* session.run(argv.with(argv.indexOf("-emit-obj"), "-emit-llvm").with(-4, path), streams);
  if (exitCode !== 0) return exitCode;
  session.place(TEXT_FORM, textContent(withoutLargeZeros(new TextDecoder().decode(session.mounts.own.readFile(path)))));
  // The first half has optimised it, and has listed its headers.
  const flags = step.slice(0, -2).filter((flag, index) => ![flag, step[index - 1]].includes("-dependency-file"));
  return yield* session.run([...flags.toSpliced(2, 0, "-disable-llvm-passes"), "ir", path], streams);
}
