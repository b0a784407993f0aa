import { O_RDONLY } from "../../../fs/open-flags.ts";
import { type OpenFile, type Process, Signal, type Task } from "../../../worker/syscalls.ts";
import type { Command, CommandOf } from "../syntax/ast.ts";
import { awaitSlots, type ForkOptions, fork, openPipe, waitFor } from "./processes.ts";
import type { Shell } from "./shell.ts";

/** So many ended jobs are remembered for `wait`. */
const MAX_JOBS = 1024;
/** Jobs that start programs of their own must not fill every slot, or none of them could go on. */
const SPARE_SLOTS = 3;
/** Where bash puts the descriptors of a coprocess or process substitution, counting down. */
const HIGH_FD = 63;

/** Starts each command with the output of the one before. With `takeOutput`, the last one's goes to the shell. */
function startStages(
  shell: Shell,
  commands: readonly Command[],
  options: ForkOptions,
  takeOutput?: (reader: OpenFile) => void,
): Process[] {
  const started: Process[] = [];
  let input: ReturnType<typeof openPipe> | undefined;
  try {
    for (const [index, command] of commands.entries()) {
      const before = input;
      input = index < commands.length - 1 || takeOutput ? openPipe(shell) : undefined;
      const descriptors = before ? [[0, before.reader] as const] : [...(options.descriptors ?? [])];
      if (input) descriptors.push([1, input.writer]);
      try {
        started.push(
          fork(shell, command.type === "subshell" ? command.body : command, {
            ...options,
            descriptors,
            group: (options.group && started[0]?.pid) ?? options.group,
          }),
        );
      } finally {
        before?.close();
        input?.close(input.writer);
      }
    }
    if (input) takeOutput?.(input.reader);
  } finally {
    input?.close();
  }
  return started;
}

export function pipelineStatus(shell: Shell, statuses: readonly number[]): number {
  return (shell.options.has("pipefail") ? statuses.findLast((status) => status !== 0) : statuses.at(-1)) ?? 0;
}

export function* runPipeline(shell: Shell, { commands }: CommandOf<"pipeline">): Task<number> {
  const { files } = shell.process;
  const last = shell.options.has("lastpipe") && !shell.isInteractive ? commands.at(-1) : undefined;
  const statuses: number[] = [];
  let children: Process[];
  yield* awaitSlots(shell, commands.length);
  if (last) {
    const restore = files.save(0);
    try {
      children = startStages(shell, commands.slice(0, -1), { mode: "beside" }, (reader) => files.assign(0, reader));
      statuses.push(yield* shell.interpreter.execute(shell, last));
    } finally {
      restore(!shell.isReplaced);
    }
  } else children = startStages(shell, commands, { mode: "stage" });
  for (const [index, child] of children.entries()) statuses.splice(index, 0, yield* waitFor(shell, child));
  shell.pipeStatus = statuses;
  return pipelineStatus(shell, statuses);
}

function addJob(shell: Shell, processes: readonly Process[], command: Command, isListed: boolean): number {
  const { jobs } = shell;
  const ended = jobs.length < MAX_JOBS ? -1 : jobs.findIndex((job) => job.processes.every(({ ending }) => ending));
  if (ended >= 0) jobs.splice(ended, 1);
  const id = isListed ? (jobs.findLast((job) => job.id > 0)?.id ?? 0) + 1 : 0;
  jobs.push({ id, processes, command });
  shell.lastBackground = processes.at(-1)?.pid;
  return id;
}

export function* runInBackground(shell: Shell, body: Command): Task<number> {
  const { files } = shell.process;
  const commands = body.type === "pipeline" ? body.commands : [body];
  const hasGroups = shell.isInteractive || shell.options.has("monitor");
  const isScript = commands.some((each) => each.type !== "simple" || shell.functions.has(each.words[0]?.raw ?? ""));
  yield* awaitSlots(shell, commands.length + (isScript && shell.jobs.length > 0 ? SPARE_SLOTS : 0));
  // A job gets no input, unless a redirection or pipe around it has given it some.
  const isDeaf = !hasGroups && files.find(0) === shell.firstInput;
  const nothing = isDeaf ? files.open("/dev/null", O_RDONLY) : undefined;
  const prepare = (child: Shell): void => {
    if (nothing !== undefined && nothing !== 0) child.process.files.close(nothing);
    if (!hasGroups) for (const signal of [Signal.INT, Signal.QUIT]) child.process.signals.set(signal, "ignore");
  };
  try {
    const descriptors = nothing === undefined ? [] : [[0, files.get(nothing)] as const];
    const children = startStages(shell, commands, {
      mode: "beside",
      descriptors,
      prepare,
      group: hasGroups ? "own" : undefined,
    });
    const id = addJob(shell, children, body, true);
    if (shell.isInteractive) yield* shell.printError(`[${id}] ${shell.lastBackground}\n`);
  } finally {
    if (nothing !== undefined) files.close(nothing);
  }
  return 0;
}

function adoptHigh({ process: { files } }: Shell, file: OpenFile): number {
  let fd = HIGH_FD;
  while (fd > 10 && files.find(fd)) fd--;
  return files.adopt(file, fd);
}

/** Starts `<(...)` or `>(...)`, and returns its path. */
export function substituteProcess(shell: Shell, body: Command, isInput: boolean): string {
  const { reader, writer, close } = openPipe(shell);
  try {
    const others = shell.substitutions.map((fd) => [fd, undefined] as const);
    const child = fork(shell, body, { mode: "beside", descriptors: [...others, isInput ? [1, writer] : [0, reader]] });
    addJob(shell, [child], body, false);
    if (!isInput) shell.sinks = [...shell.sinks.filter(({ ending }) => !ending), child];
    const fd = adoptHigh(shell, isInput ? reader : writer);
    shell.substitutions.push(fd);
    return `/dev/fd/${fd}`;
  } finally {
    close();
  }
}

export function startCoprocess(shell: Shell, { name, body }: CommandOf<"coproc">): number {
  const [input, output] = [openPipe(shell), openPipe(shell)];
  try {
    const descriptors = [[0, input.reader] as const, [1, output.writer] as const];
    const child = fork(shell, body, { mode: "beside", descriptors });
    addJob(shell, [child], body, true);
    shell.variables.setArray(
      name,
      [output.reader, input.writer].map((file) => String(adoptHigh(shell, file))),
    );
    shell.variables.set(`${name}_PID`, String(child.pid));
    return 0;
  } finally {
    input.close();
    output.close();
  }
}
