import { type Content, copyContent, EMPTY_CONTENT, writeContent } from "../../fs/content.ts";
import { ModuleError } from "../../limits/wasm/reader.ts";
import type { Process, Task } from "../../worker/syscalls.ts";
import { withDeepStack } from "./deep-stack.ts";
import { LIBRARIES, STACK_FLAGS } from "./flags.ts";
import { runtimePart } from "./runtime-parts.ts";
import type { Session } from "./session.ts";
import { INCLUDE_FOLDERS, OWN_SOURCES, type Toolchain } from "./toolchain.ts";

interface Addition {
  readonly source: string;
  /** It is linked in when this is. */
  readonly library: string;
  readonly flags: readonly string[];
  /** The library's functions that it stands in front of. */
  readonly wraps: readonly string[];
}

const ADDITIONS: readonly Addition[] = [
  { source: "support.c", library: "-lc", flags: [], wraps: ["__stdio_read", "clock_nanosleep"] },
  {
    source: "exceptions.cpp",
    library: "-lc++abi",
    flags: [
      ...["-fcxx-exceptions", "-fexceptions", "-exception-model=wasm", "-target-feature", "+exception-handling"],
      ...["-mllvm", "-wasm-enable-eh"],
    ],
    wraps: ["__main_void"],
  },
];

/** Whether the step links an ordinary program, with a `main` and the C library. */
export function isHosted(step: readonly string[]): boolean {
  return step[0] === "wasm-ld" && step.includes("-lc") && step.some((word) => word.endsWith("/crt1-command.o"));
}

/** The link of an ordinary program, with what it would find on Linux. */
export function* hostedLink(
  process: Process,
  toolchain: Toolchain,
  session: Session,
  [linker = "", ...args]: readonly string[],
): Task<string[]> {
  const additions: string[] = [];
  for (const { source, flags, wraps } of ADDITIONS.filter(({ library }) => args.includes(library))) {
    const folders = INCLUDE_FOLDERS.slice(source.endsWith(".c") ? 1 : 0);
    const object = yield* runtimePart(process, toolchain, [
      ...["clang", "-cc1", "-triple", "wasm32-unknown-wasip1", "-emit-obj", "-O1", "-fgnuc-version=4.2.1", ...flags],
      ...folders.flatMap((folder) => ["-internal-isystem", folder]),
      `${OWN_SOURCES}/${source}`,
    ]);
    if (!object) throw new Error(`${source} did not compile`);
    additions.push(session.place(`${source}.o`, object), ...wraps.map((name) => `--wrap=${name}`));
  }
  return [linker, ...STACK_FLAGS, ...additions, ...args.toSpliced(args.indexOf("-lc"), 0, ...LIBRARIES)];
}

export function* finishProgram(program: Content): Task<Content> {
  try {
    return writeContent(EMPTY_CONTENT, 0, yield* withDeepStack(copyContent(program)));
  } catch (error) {
    // Its flags asked for a feature that the kernel lacks, and running it will say so.
    if (error instanceof ModuleError) return program;
    throw error;
  }
}
