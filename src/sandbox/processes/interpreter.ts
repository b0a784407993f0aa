import { SandboxError } from "../../errors.ts";
import type { CellSpec, RunSpec } from "../../worker/protocol.ts";
import { type ActiveRun, publicRun, type RunWiring } from "../active-run.ts";
import { checkOptions, invalid, unsupported } from "../arguments.ts";
import { ASYNC_DISPOSE } from "../dispose.ts";
import { languageOf, RUN_OPTION_NAMES, type RunDefaults, runSpec } from "../run-spec.ts";
import type { CellRun, Interpreter, RunOptions } from "../types.ts";
import type { Launch } from "./background.ts";

export interface InterpreterHost {
  readonly defaults: RunDefaults;
  /** Resolves once the sandbox is awake. Throws if it is closed. */
  wake(): Promise<void>;
  /** Makes a run that is the sandbox's, but goes to no worker. */
  track: Launch;
  launch: Launch;
}

const ABORTED = { exitCode: null, stoppedBy: "abort" } as const;

/** Cells take turns in one process. It starts with the first cell, and again after anything has ended it. */
export function openInterpreter(name: unknown, host: InterpreterHost): Interpreter {
  const language = languageOf(name);
  if (language !== "python" && language !== "javascript" && language !== "typescript")
    throw invalid("An interpreter's language", '"javascript", "typescript" or "python"', name);
  const argv = [language === "python" ? "python3" : "node"];
  let process: ActiveRun | undefined;
  let previous: Promise<unknown> = Promise.resolve();
  let count = 0;
  let isClosed = false;

  function demandOpen(): void {
    if (isClosed)
      throw new SandboxError("closed", "This interpreter is closed.", { hint: "Open another with box.interpreter()." });
  }

  function demandSameClock({ deterministic }: RunSpec, given: RunOptions["deterministic"]): void {
    if (given === undefined || !process || process.hasEnded) return;
    if (JSON.stringify(deterministic) === JSON.stringify(process.spec.deterministic)) return;
    throw unsupported("A cell cannot change `deterministic`.", "Give it to an interpreter's first cell.");
  }

  function start(spec: RunSpec & { cell: CellSpec }, wiring: RunWiring): ActiveRun {
    const cell = host.track(spec, wiring);
    // A loss between cells, as by a pause, is told by the next one.
    const wasLost = process?.hasEnded ?? false;
    if (wasLost) process = undefined;
    cell.extras = { value: null, stateLost: wasLost };
    if (cell.isStopping) {
      cell.end(ABORTED);
      return cell;
    }
    if (process) process.runCell(cell);
    else {
      const { cwd, env } = runSpec(argv, {}, host.defaults);
      process = host.launch({ ...spec, cwd, env, stdin: new Uint8Array(0), isBackground: true }, { cell });
      process.result.catch(() => {});
    }
    const own = process;
    const forgetIfEnded = (): void => {
      if (cell.extras?.stateLost && own.hasEnded && process === own) process = undefined;
    };
    cell.result.then(forgetIfEnded, () => {});
    return cell;
  }

  async function close(): Promise<void> {
    isClosed = true;
    process?.stop();
    await Promise.allSettled([process?.result, previous]);
  }

  function run(code: string, options: RunOptions = {}): CellRun {
    return publicRun(() => {
      demandOpen();
      if (typeof code !== "string") throw invalid("code", "a string", code);
      const spec = runSpec(argv, checkOptions("interpreter.run", options, RUN_OPTION_NAMES), host.defaults);
      const { stdin, signal, deterministic } = options;
      const cell: CellSpec = {
        code,
        name: `<cell ${++count}>`,
        isTypeScript: language === "typescript",
        cwd: options.cwd === undefined ? undefined : spec.cwd,
        env: { ...options.env },
        stdin: spec.stdin,
        limits: spec.limits,
      };
      const started = previous.then(host.wake).then(() => {
        demandOpen();
        demandSameClock(spec, deterministic);
        return start({ ...spec, cell }, { stdin, signal });
      });
      previous = started.then(({ result }) => result).catch(() => {});
      return started;
    }) as CellRun;
  }

  return { run, close, [ASYNC_DISPOSE]: close };
}
