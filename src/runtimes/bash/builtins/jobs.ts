import { Failure } from "../../../programs/kit/messages.ts";
import { SIGNAL_NAMES, type Task } from "../../../worker/syscalls.ts";
import { pipelineStatus } from "../executor/pipelines.ts";
import { describeSignal } from "../executor/processes.ts";
import type { BackgroundJob, Shell } from "../executor/shell.ts";
import { printCommand } from "../syntax/print.ts";
import { forEach, parseFlags, printLines } from "./flags.ts";

const NO_SUCH_CHILD = 127;

const hasEnded = ({ processes }: BackgroundJob): boolean => processes.every(({ ending }) => ending);

const statusOf = (shell: Shell, { processes }: BackgroundJob): number =>
  pipelineStatus(
    shell,
    processes.map(({ ending }) => ending?.code ?? 0),
  );

const listedJobs = (shell: Shell): BackgroundJob[] =>
  (shell.jobs.length > 0 ? shell.jobs : shell.parentJobs).filter(({ id }) => id > 0);

/** The job that a word such as `%1`, `%%` or `%sleep` means. */
export function jobOf(shell: Shell, word: string): BackgroundJob {
  const name = word.replace(/^%/, "");
  const matches = ({ id, command }: BackgroundJob): boolean => {
    if (/^\d+$/.test(name)) return id === Number(name);
    return name.startsWith("?")
      ? printCommand(command).includes(name.slice(1))
      : printCommand(command).startsWith(name);
  };
  const listed = listedJobs(shell);
  const job = /^[%+]?$/.test(name)
    ? listed.at(-1)
    : name === "-"
      ? (listed.at(-2) ?? listed.at(-1))
      : listed.findLast(matches);
  if (!job) throw new Failure(`${word}: no such job`);
  return job;
}

function describeJob(shell: Shell, job: BackgroundJob, showsPid: boolean): string {
  const listed = listedJobs(shell);
  const mark = job === listed.at(-1) ? "+" : job === listed.at(-2) ? "-" : " ";
  const { code, signal } = job.processes.at(-1)?.ending ?? {};
  const state = !hasEnded(job) ? "Running" : signal ? describeSignal(signal) : code ? `Exit ${code}` : "Done";
  const pid = showsPid ? String(job.processes[0]?.pid).padStart(5) : "";
  return `[${job.id}]${mark} ${pid} ${state.padEnd(24)}${printCommand(job.command)}${hasEnded(job) ? "" : " &"}`;
}

/** A line for each job that has ended since the last call. */
export function takeEndedJobs(shell: Shell): string[] {
  const ended = shell.jobs.filter((job) => job.id > 0 && hasEnded(job));
  const lines = ended.map((job) => describeJob(shell, job, false));
  for (const job of ended) job.id = 0;
  return lines;
}

export function* jobs(shell: Shell, args: readonly string[]): Task<number> {
  const { given, operands } = parseFlags(args, "lprs");
  // Scripts poll this in a loop, so the jobs must get their turn.
  yield;
  const chosen = operands.length > 0 ? operands.map((word) => jobOf(shell, word)) : listedJobs(shell);
  const shown = chosen.filter(
    (job) => !given.has("s") && !(hasEnded(job) && (given.has("r") || shell.subshellDepth > 0)),
  );
  const lines = shown.map((job) =>
    given.has("p") ? String(job.processes[0]?.pid) : describeJob(shell, job, given.has("l")),
  );
  if (!given.has("r")) takeEndedJobs(shell);
  return yield* printLines(shell, lines);
}

/** Returns the status for a trapped signal, if one comes first. */
function* waitUntil({ process: { signals } }: Shell, isOver: () => boolean): Task<number | undefined> {
  const interruption = (): number | undefined =>
    [...signals.pending].find((signal) => SIGNAL_NAMES[signal - 1] !== "CHLD");
  while (!isOver()) {
    const signal = interruption();
    if (signal) return 128 + signal;
    yield { ready: (): boolean => isOver() || interruption() !== undefined };
  }
  return undefined;
}

export function* wait(shell: Shell, args: readonly string[], builtin: string): Task<number> {
  const { given, operands } = parseFlags(args, "fnp:");
  const find = (word: string): BackgroundJob => {
    if (!/^(%|\d+$)/.test(word)) throw new Failure(`\`${word}': not a pid or valid job spec`);
    const job = word.startsWith("%")
      ? jobOf(shell, word)
      : shell.jobs.find(({ processes }) => processes.some(({ pid }) => pid === Number(word)));
    if (!job || !shell.jobs.includes(job)) throw new Failure(`pid ${word} is not a child of this shell`);
    return job;
  };
  const collect = (job: BackgroundJob): number => {
    const name = given.get("p");
    if (name) shell.variables.set(name, String(job.processes.at(-1)?.pid));
    job.id = 0;
    return statusOf(shell, job);
  };
  if (operands.length === 0 && !given.has("n")) {
    const awaited = shell.jobs.filter((job) => job.id > 0 || job.processes.at(-1)?.pid === shell.lastBackground);
    const status = yield* waitUntil(shell, () => awaited.every(hasEnded));
    if (!status) shell.jobs = shell.jobs.filter((job) => !hasEnded(job));
    return status ?? 0;
  }
  const chosen = operands.length > 0 ? [] : shell.jobs.filter(({ id }) => id > 0);
  yield* forEach(shell, builtin, operands, (word) => void chosen.push(find(word)));
  if (given.has("n")) {
    if (chosen.length === 0) return NO_SUCH_CHILD;
    return (yield* waitUntil(shell, () => chosen.some(hasEnded))) ?? collect(chosen.find(hasEnded) as BackgroundJob);
  }
  let status = 0;
  for (const job of chosen) {
    const interrupted = yield* waitUntil(shell, () => hasEnded(job));
    if (interrupted) return interrupted;
    status = collect(job);
  }
  return chosen.length === operands.length ? status : /^[%\d]/.test(operands.at(-1) ?? "") ? NO_SUCH_CHILD : 1;
}

/** No job can be stopped, so this only waits for one, and gives it the keyboard's signals. */
export function* fg(shell: Shell, [word = "%%"]: readonly string[]): Task<number> {
  if (!shell.isInteractive && !shell.options.has("monitor")) throw new Failure("no job control");
  const job = jobOf(shell, word);
  const { tty } = shell.process;
  yield* printLines(shell, [printCommand(job.command)]);
  if (tty) tty.foreground = job.processes[0]?.group as number;
  try {
    return yield* wait(shell, [`%${job.id}`], "fg");
  } finally {
    if (tty) tty.foreground = shell.process.group;
  }
}

export function disown(shell: Shell, args: readonly string[], builtin: string): Task<number> {
  const { given, operands } = parseFlags(args, "ahr");
  const all = given.has("a") || given.has("r") ? listedJobs(shell).map(({ id }) => `%${id}`) : ["%%"];
  return forEach(shell, builtin, operands.length > 0 ? operands : all, (word) => {
    const job =
      shell.jobs.find(({ processes }) => processes.some(({ pid }) => `${pid}` === word)) ?? jobOf(shell, word);
    if (!given.has("h")) shell.jobs = shell.jobs.filter((each) => each !== job);
  });
}
