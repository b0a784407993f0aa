import { SandboxError } from "../../errors.ts";
import { base64 } from "../../protocol/base64.ts";
import { type Data, encodeData } from "../../protocol/data.ts";
import { LANGUAGE_NAMES, LANGUAGES, listed } from "../../protocol/languages.ts";
import type { CellSpec, JobSettings } from "../../protocol/messages.ts";
import { ASYNC_DISPOSE } from "../api/dispose.ts";
import type { CellRun, Interpreter, RunOptions } from "../api/types.ts";
import { checkOptions, invalid, unsupported } from "../options/arguments.ts";
import { demandTraceable } from "../options/audience.ts";
import {
  jobSettings,
  languageOf,
  RUN_OPTION_NAMES,
  type RunDefaults,
  stdinSpec,
  type Wiring,
  wiringOf,
} from "../options/run-spec.ts";
import { InterpreterJob } from "../run/interpreter-job.ts";
import type { JobHost } from "../run/job-host.ts";
import { publicRun, type Started } from "../run/public-run.ts";
import { ABORTED } from "../run/remote-job.ts";
import { RunRecord } from "../run/run-record.ts";

export interface InterpreterHost extends JobHost {
  readonly defaults: RunDefaults;
  /** Starts a cell in its turn among the sandbox's calls, and stops it as the sandbox's runs are stopped. */
  startInTurn(start: () => Started): Promise<Started>;
}

/** A cell's arguments, checked and copied. */
interface CellRequest {
  readonly wiring: Wiring;
  readonly spec: CellSpec;
  readonly settings: JobSettings;
  readonly setsClock: boolean;
}

/** Cells take turns in one process. It starts with the first cell, and again after anything has ended it. */
class CellQueue {
  readonly #host: InterpreterHost;
  readonly #argv: readonly string[];
  readonly #cells = new Set<Started>();
  #job: InterpreterJob | undefined;
  #previous: Promise<unknown> = Promise.resolve();

  constructor(host: InterpreterHost, argv: readonly string[]) {
    this.#host = host;
    this.#argv = argv;
  }

  add(request: CellRequest): Started {
    const { spec, settings, wiring } = request;
    const stop = (): void => {
      if (this.#job?.record === record) this.#job.stop();
      // It has not begun, so the variables stay.
      else record.end(ABORTED, { value: null, stateLost: false });
    };
    const record: RunRecord = new RunRecord(this.#host.context, {
      ...wiring,
      maxSteps: spec.audience.maxSteps,
      isLive: spec.stdin === "live",
      maxOutputBytes: spec.limits.maxOutputBytes,
      audited: { action: "cell", argv: this.#argv, code: spec.code, cwd: settings.cwd, logsStart: false },
      onAbort: stop,
    });
    const cell = { log: record.log, result: record.result, record, stop };
    if (wiring.signal?.aborted) stop();
    this.#cells.add(cell);
    this.#previous = this.#previous
      .then(() => this.#begin(request, record))
      .catch((error: SandboxError) => record.end(error))
      .then(() => Promise.allSettled([record.result]))
      .then(() => this.#cells.delete(cell));
    return cell;
  }

  async close(): Promise<void> {
    for (const cell of this.#cells) cell.stop();
    this.#job?.stop();
    await Promise.all([this.#job?.ended, this.#previous]);
  }

  async #begin({ spec, settings, setsClock }: CellRequest, record: RunRecord): Promise<void> {
    const last = this.#job;
    if (last?.isStopping) await last.ended;
    if (record.hasEnded) return;
    if (last && !last.hasEnded) {
      if (setsClock && JSON.stringify(settings.deterministic) !== JSON.stringify(last.spec.deterministic)) {
        throw unsupported("A cell cannot change `deterministic`.", "Give it to an interpreter's first cell.");
      }
      last.runCell({ spec, record, followsLoss: false });
      return;
    }
    const { cwd, env } = jobSettings({}, this.#host.defaults);
    const jobSpec = { ...settings, kind: "interpreter", argv: this.#argv, cwd, env } as const;
    const first = { spec, record, followsLoss: last !== undefined && !last.isLossTold };
    this.#job = this.#host.launch((context) => new InterpreterJob(jobSpec, context, first));
  }
}

/** Identifiers with dots between them, so that a name is never more code than that. */
const FUNCTION_NAME = /^[\p{ID_Start}_$][\p{ID_Continue}$]*(\.[\p{ID_Start}_$][\p{ID_Continue}$]*)*$/u;

function argumentsText(args: readonly Data[]): string {
  if (!Array.isArray(args)) throw invalid("args", "an array", args);
  try {
    return encodeData(args, "args", base64);
  } catch (cause) {
    const hint = "Pass plain data, or write it to a file and pass the path.";
    throw new SandboxError("invalid_argument", `${(cause as Error).message}.`, { hint, cause });
  }
}

export function openInterpreter(name: unknown, host: InterpreterHost): Interpreter {
  const language = languageOf(name);
  const withCells = LANGUAGE_NAMES.filter((each) => LANGUAGES[each].hasCells);
  if (!withCells.includes(language))
    throw invalid("An interpreter's language", listed(withCells.map((each) => `"${each}"`)), name);
  const queue = new CellQueue(host, LANGUAGES[language].command);
  let count = 0;
  let isClosed = false;

  function demandOpen(): void {
    if (isClosed)
      throw new SandboxError("closed", "This interpreter is closed.", { hint: "Open another with box.interpreter()." });
  }

  function close(): Promise<void> {
    isClosed = true;
    return queue.close();
  }

  function startCell(code: string, callArguments: string | undefined, options: RunOptions): Promise<Started> {
    const settings = jobSettings(options, host.defaults);
    const wiring = wiringOf(options);
    const setsClock = options.deterministic !== undefined;
    demandTraceable(settings.audience, LANGUAGES[language].command);
    const spec: CellSpec = {
      code,
      callArguments,
      name: `<cell ${++count}>`,
      language,
      cwd: options.cwd === undefined ? undefined : settings.cwd,
      env: { ...options.env },
      stdin: stdinSpec(wiring.stdin),
      limits: settings.limits,
      audience: settings.audience,
    };
    return host.startInTurn(() => {
      demandOpen();
      return queue.add({ spec, settings, wiring, setsClock });
    });
  }

  function run(code: string, options: RunOptions = {}): CellRun {
    return publicRun(() => {
      demandOpen();
      if (typeof code !== "string") throw invalid("code", "a string", code);
      return startCell(code, undefined, checkOptions("interpreter.run", options, RUN_OPTION_NAMES));
    }) as CellRun;
  }

  function call(name: string, args: readonly Data[] = [], options: RunOptions = {}): CellRun {
    return publicRun(() => {
      demandOpen();
      if (typeof name !== "string" || !FUNCTION_NAME.test(name)) throw invalid("name", "the name of a function", name);
      // Python binds a method as it is looked up, and JavaScript only as it is called.
      const code = language === "python" ? name : `(...__args) => ${name}(...__args)`;
      return startCell(code, argumentsText(args), checkOptions("interpreter.call", options, RUN_OPTION_NAMES));
    }) as CellRun;
  }

  return { run, call, close, [ASYNC_DISPOSE]: close };
}
