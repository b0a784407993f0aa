import { createSandbox, type RunOptions, type RunResult, type Workspace } from "sandglass";
import { checkOptions, invalid, unsupported } from "../option-checks.ts";
import bun from "./bun.sh?raw";
import { type SandboxRunOptions, sandboxOptionsOf } from "./options.ts";

export type { FileToWrite, SandboxRunOptions } from "./options.ts";

/** The first five are that SDK's, and the rest are Sandglass's own. */
export interface SandboxRunIO
  extends Pick<RunOptions, "signal" | "stdin">,
    Pick<Workspace, "network" | "runtimes" | "store"> {
  stdout?: { write(bytes: Uint8Array): unknown };
  stderr?: { write(bytes: Uint8Array): unknown };
  /** As in that SDK, it hears of the sandbox's start and end, and of nothing that the program prints. */
  logger?: { debug(message: unknown, ...values: unknown[]): void };
}

export interface SandboxRunResult extends Pick<RunResult, "stdout" | "stderr" | "durationMs" | "stoppedBy"> {
  sandboxId: string;
  /** 124 after a timeout, and 137 after any other stop. */
  exitCode: number;
}

const TIMED_OUT = 124;
const KILLED = 137;

async function run(options: SandboxRunOptions, io: SandboxRunIO = {}): Promise<SandboxRunResult> {
  const known = ["signal", "stdin", "stdout", "stderr", "logger", "network", "runtimes", "store"] as const;
  const { signal, stdin, logger, network, runtimes, store } = checkOptions(
    "The second argument of sandbox.run",
    io,
    known,
  );
  if (logger !== undefined && typeof logger?.debug !== "function")
    throw invalid("logger", "an object with a debug method");
  const box = await createSandbox({ ...sandboxOptionsOf(options, network), runtimes, store });
  try {
    logger?.debug("sandbox created: %s", box.id);
    for (const name of ["bun", "tsx"]) await box.files.write(`/usr/local/bin/${name}`, bun, { mode: 0o755 });
    const running = box.run(options.command.exec, { signal, stdin });
    if (io.stdout || io.stderr) for await (const { stream, bytes } of running) io[stream]?.write(bytes);
    const { exitCode, timedOut, stdout, stderr, durationMs, stoppedBy } = await running;
    logger?.debug("sandbox %s ended: %s", box.id, stoppedBy ?? `exit code ${exitCode}`);
    return {
      sandboxId: box.id,
      exitCode: exitCode ?? (timedOut ? TIMED_OUT : KILLED),
      stdout,
      stderr,
      durationMs,
      stoppedBy,
    };
  } finally {
    await box.destroy();
  }
}

async function create(): Promise<never> {
  throw unsupported("sandbox.create", 'Use createSandbox from "sandglass" for a sandbox that lasts.');
}

/** The one-call shape of Agentuity's `ctx.sandbox`. `create` throws `unsupported`. */
export const sandbox: {
  run(options: SandboxRunOptions, io?: SandboxRunIO): Promise<SandboxRunResult>;
  create(options?: object): Promise<never>;
} = { run, create };
