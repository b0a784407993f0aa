import { joinBytes } from "../../fs/content.ts";
import { done, type OpenFile, type Process, type Task } from "../../worker/syscalls.ts";
import { WidenedFiles } from "./long-files.ts";
import { textContent } from "./runtime-parts.ts";
import type { Session } from "./session.ts";
import { stream } from "./streams.ts";

/** Runs a step of the compiler proper, with its messages going to `stderr` if that is given. */
export type Compile = (step: readonly string[], stderr?: OpenFile) => Task<number>;

const ACTIONS = ["-emit-obj", "-S", "-fsyntax-only"];
const MAX_HELD_BYTES = 2 ** 20;
const FORMAT_CHECK = ["-Wno-everything", "-Wformat", "-Wno-error=format", "-fdiagnostics-parseable-fixits"];
const ONLY_LONG = "[signed-integer-overflow]\ntype:*\ntype:long=sanitize\n";
const ADVICE =
  "note: here `long` is read as `long long`, and is not `size_t`. With -m32 on every file it has 32 bits.\n";

/** A stream that keeps the start of what is written to it. */
function held(): [file: OpenFile, take: () => Uint8Array] {
  const pieces: Uint8Array[] = [];
  let size = 0;
  const write = (bytes: Uint8Array): Task<number> => {
    if (size < MAX_HELD_BYTES) pieces.push(bytes.slice());
    size += bytes.length;
    return done(bytes.length);
  };
  return [stream({ write }), () => joinBytes(pieces)];
}

/** guest/support.c has the handlers, which end the program and say why. */
function withOverflowChecks(session: Session, step: readonly string[]): string[] {
  const list = session.place("only-long.txt", textContent(ONLY_LONG));
  const flags = ["-fsanitize=signed-integer-overflow", "-fsanitize-minimal-runtime", `-fsanitize-ignorelist=${list}`];
  return [...step.slice(0, 2), ...flags, ...step.slice(2)];
}

function formatCheckOf(step: readonly string[]): string[] {
  const flags = step.slice(0, -3).filter((flag) => flag !== "-w");
  return [
    ...flags.map((flag) => (ACTIONS.includes(flag) ? "-fsyntax-only" : flag)),
    ...FORMAT_CHECK,
    ...step.slice(-3),
  ];
}

/**
 * Compiles a source with Linux's 64-bit `long`. A few compile only as they were written, such as one that takes
 * `min(list.size(), 5UL)`. If it is the whole program, that one is built so, and stops when a `long` overflows. It may
 * not be linked with others, which would disagree with it on the size of each `long` that they share.
 */
export function* compileWithWideLong(
  process: Process,
  session: Session,
  step: readonly string[],
  compile: Compile,
  stderr: OpenFile,
  isWholeProgram: boolean,
): Task<number> {
  const source = step.at(-1) as string;
  if (!step.some((flag) => ACTIONS.includes(flag))) return yield* compile(step);
  // Standard input is no file to respell, and can be read only once.
  if (source === "-") return yield* compile(withOverflowChecks(session, step));

  const widened = new WidenedFiles(process.files, session, source);
  const [messages, takeMessages] = held();
  let exitCode: number;
  session.mounts.substitute = widened.substitute;
  try {
    if (widened.needsFormatCheck(source)) {
      const [warnings, takeWarnings] = held();
      yield* compile(formatCheckOf(step), warnings);
      widened.fixFormats(new TextDecoder().decode(takeWarnings()));
    }
    exitCode = yield* compile(step, messages);
  } finally {
    session.mounts.substitute = undefined;
  }
  const mayBeOurDoing = exitCode === 1 && widened.isAnyChanged;
  if (mayBeOurDoing && isWholeProgram) return yield* compile(withOverflowChecks(session, step));
  yield* stderr.write(takeMessages(), null);
  if (mayBeOurDoing) yield* stderr.write(new TextEncoder().encode(ADVICE), null);
  return exitCode;
}
