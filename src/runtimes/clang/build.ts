import { type Content, copyContent, joinBytes } from "../../fs/content.ts";
import { attempt, ErrnoError } from "../../fs/errno.ts";
import { O_CREAT, O_TRUNC, O_WRONLY } from "../../fs/open-flags.ts";
import { done, type OpenFile, type Process, type Task } from "../../worker/syscalls.ts";
import { type Outcome, type Product, Recording, recall } from "./build-cache.ts";
import { compileSource } from "./compile-source.ts";
import { driverArguments, TRUE_LONG } from "./flags.ts";
import { finishProgram, hostedLink, isHosted } from "./link.ts";
import { type Plan, parsePlan } from "./plan.ts";
import { environmentOf, Session } from "./session.ts";
import { stream } from "./streams.ts";
import { MOUNTS, SCRATCH, type Toolchain } from "./toolchain.ts";
import { type Compile, compileWithWideLong } from "./wide-long.ts";

/** The driver answers these itself. */
const QUESTION = /^(-###|--?(help|version|dump|print-)[\w=.+-]*)$/;
const MAX_PLAN_BYTES = 16 * 2 ** 20;
const MAX_KEPT_BYTES = 65_536;

/** Whether the steps compile one source, and link it with nothing but the toolchain's own files. */
function isOneSourceProgram(steps: Plan["steps"]): boolean {
  const [, link = []] = steps;
  const isUsersOwn = (word: string): boolean =>
    /^-L|\.[ao]$/.test(word) && !MOUNTS.some((folder) => word.replace(/^-L/, "").startsWith(`${folder}/`));
  return steps.length === 2 && link[0] === "wasm-ld" && !link.some(isUsersOwn);
}

/** One call of the compiler: the driver, then each of its steps. */
class Build {
  readonly recording: Recording;
  readonly #process: Process;
  readonly #toolchain: Toolchain;
  readonly #session: Session;
  readonly #streams: Readonly<Record<number, OpenFile>>;
  readonly #printed: [fd: number, bytes: Uint8Array][] = [];
  readonly #products: Product[] = [];
  #printedBytes = 0;
  #isWholeProgram = false;

  constructor(process: Process, toolchain: Toolchain) {
    const recording = new Recording(process.files);
    this.recording = recording;
    this.#process = process;
    this.#toolchain = toolchain;
    this.#session = new Session(process, toolchain, { observe: (path) => recording.observe(path) });
    this.#streams = { 0: this.#watched(0), 1: this.#watched(1), 2: this.#watched(2) };
  }

  *run(argv: readonly string[]): Task<Outcome> {
    const isQuestion = argv.some((arg) => QUESTION.test(arg));
    const exitCode = yield* isQuestion ? this.#session.run(argv, this.#streams) : this.#compile(argv);
    const { fuelUsed, peakMemoryBytes } = this.#session;
    return { exitCode, products: this.#products, printed: this.#printed, fuelUsed, peakMemoryBytes };
  }

  #watched(fd: number): OpenFile {
    const file = this.#process.files.find(fd) ?? stream();
    return stream({
      read: (into): Task<number> => {
        this.recording.observe();
        return file.read(into, null);
      },
      write: (bytes): Task<number> => {
        this.#printedBytes += bytes.length;
        if (this.#printedBytes < MAX_KEPT_BYTES) this.#printed.push([fd, bytes.slice()]);
        else this.recording.observe();
        return file.write(bytes, null);
      },
    });
  }

  #say(text: string): Task<number> {
    return (this.#streams[2] as OpenFile).write(new TextEncoder().encode(text), null);
  }

  *#plan([tool = "", ...args]: readonly string[]): Task<[exitCode: number, plan: Plan]> {
    const pieces: Uint8Array[] = [];
    let size = 0;
    const write = (bytes: Uint8Array): Task<number> => {
      size += bytes.length;
      if (size > MAX_PLAN_BYTES) throw this.#process.outOfMemory();
      pieces.push(bytes.slice());
      return done(bytes.length);
    };
    const exitCode = yield* this.#session.run([tool, "-###", ...args], { ...this.#streams, 2: stream({ write }) });
    return [exitCode, parsePlan(new TextDecoder().decode(joinBytes(pieces)), args.includes("-v"))];
  }

  *#compile(argv: readonly string[]): Task<number> {
    const [exitCode, { steps, messages }] = yield* this.#plan(argv);
    if (messages) yield* this.#say(messages);
    if (exitCode !== 0) return exitCode;
    if (steps.length === 0 && !messages) {
      // The driver keeps this to itself when it is asked only for its plan.
      yield* this.#say(`${argv[0]}: error: no input files\n`);
      return 1;
    }
    this.#isWholeProgram = isOneSourceProgram(steps);
    let failure = 0;
    // As the driver does, this compiles every source, but links only if none failed.
    for (const step of steps)
      if (failure === 0 || step[0] !== "wasm-ld") failure = (yield* this.#step(step)) || failure;
    return failure;
  }

  *#step(step: readonly string[]): Task<number> {
    const at = step.lastIndexOf("-o") + 1;
    const path = step[at] as string;
    if (at === 0 || path === "-" || path.startsWith(`${SCRATCH}/`)) return yield* this.#perform(step);
    const draft = `${SCRATCH}/product`;
    const exitCode = yield* this.#perform(step.with(at, draft));
    const made = exitCode === 0 && attempt(() => this.#session.mounts.own.contentOf(draft));
    if (made) {
      const content = isHosted(step) ? yield* finishProgram(made) : made;
      this.#products.push({ path, content, isProgram: step[0] === "wasm-ld" });
    }
    return exitCode;
  }

  *#perform(step: readonly string[]): Task<number> {
    const [process, toolchain, session] = [this.#process, this.#toolchain, this.#session];
    if (step[1] === "-cc1") {
      const ownStderr = this.#streams[2] as OpenFile;
      const compile: Compile = (argv, stderr = ownStderr) =>
        compileSource(process, toolchain, session, argv, { ...this.#streams, 2: stderr });
      if (step.includes(TRUE_LONG)) return yield* compile(step);
      return yield* compileWithWideLong(process, session, step, compile, ownStderr, this.#isWholeProgram);
    }
    return yield* session.run(
      isHosted(step) ? yield* hostedLink(process, toolchain, session, step) : step,
      this.#streams,
    );
  }
}

/** Costs the fuel and the memory that the build did, so that no result depends on what ran before. */
function* replay(process: Process, { printed, fuelUsed, peakMemoryBytes }: Outcome): Task<void> {
  process.charge(fuelUsed);
  process.newMemory().claim(peakMemoryBytes);
  for (const [fd, bytes] of printed) yield* process.files.find(fd)?.write(bytes, null) ?? [];
}

function* save(process: Process, { path, content, isProgram }: Product): Task<number> {
  const { files } = process;
  try {
    // A new file takes the mode that suits it, whatever was there.
    if (attempt(() => files.stat(path, false).kind) === "file") attempt(() => files.unlink(path));
    const fd = files.open(path, O_WRONLY | O_CREAT | O_TRUNC, isProgram ? 0o777 : 0o666);
    yield* files.get(fd).write(copyContent(content), null);
    files.close(fd);
    return 0;
  } catch (error) {
    if (!(error instanceof ErrnoError)) throw error;
    yield* process.print("stderr", `${process.argv[0]}: error: cannot write '${path}': ${error.message}\n`);
    return 1;
  }
}

/** Compiles and links as `argv` says. With `keepsProgram`, the program is returned and not written. */
export function* build(
  process: Process,
  toolchain: Toolchain,
  argv: readonly string[],
  keepsProgram: boolean,
): Task<{ exitCode: number; program?: Content }> {
  const { files } = process;
  const driver = driverArguments(argv, files.find(2)?.tty !== undefined);
  const command = JSON.stringify([driver, environmentOf(process), process.limits.memoryBytes]);
  let outcome = recall(command, files);
  if (outcome) yield* replay(process, outcome);
  else {
    const fresh = new Build(process, toolchain);
    outcome = yield* fresh.run(driver);
    if (outcome.exitCode <= 1 && process.usage.refusedBy === null) fresh.recording.keep(command, outcome);
  }
  let { exitCode } = outcome;
  for (const product of outcome.products) {
    if (keepsProgram && product.isProgram) return { exitCode, program: product.content };
    exitCode = (yield* save(process, product)) || exitCode;
  }
  return { exitCode };
}
