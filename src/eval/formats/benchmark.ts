import { listed } from "../../protocol/languages.ts";
import { badFile, type Entry } from "../records.ts";
import type { EvalCase, Source } from "../types.ts";
import type { Answer, Format, Problem, Program } from "./format.ts";
import { FORMATS_HINT, formatOf, refuseUnread } from "./recognize.ts";
import { codeInReply } from "./replies.ts";
import { type Sample, samplesIn } from "./samples.ts";

interface Task {
  readonly format: Format;
  readonly problem: Problem;
  readonly entry: Entry;
}

function unrecognized({ fields, place }: Entry): Error {
  const names = Object.keys(fields)
    .slice(0, 12)
    .map((name) => JSON.stringify(name.slice(0, 40)));
  const isSample = "task_id" in fields && names.length <= 3;
  const problem = `this is no ${isSample ? 'sample: it has no "completion", "solution" or "generation"' : "known format"}.`;
  return badFile(place, `${problem} Its fields are ${names.join(", ") || "none"}.`, FORMATS_HINT);
}

function sortOut(entries: readonly Entry[]): [tasks: Map<string, Task>, samples: Sample[]] {
  const tasks = new Map<string, Task>();
  const samples: Sample[] = [];
  for (const entry of entries) {
    const format = formatOf(entry);
    const problem = format?.read(entry);
    const own = samplesIn(entry, problem?.id);
    if (!problem && !own) throw unrecognized(entry);
    for (const sample of own ?? []) samples.push(sample);
    if (!format || !problem) continue;
    const other = tasks.get(problem.id);
    const kinds = new Set(
      [other, { format, problem }].flatMap((task) => (task ? `${task.format.name} (${task.problem.language})` : [])),
    );
    if (kinds.size > 1) {
      const problemText = `${JSON.stringify(problem.id)} could be the problem of ${listed([...kinds])}.`;
      throw badFile(entry.place, problemText, "Give one benchmark's problems at a time.");
    }
    tasks.set(problem.id, { format, problem, entry });
  }
  return [tasks, samples];
}

/** MBPP numbers its tasks, and MBPP+ calls the same ones "Mbpp/2". Samples are named in either way. */
function taskFor({ task, place }: Sample, tasks: ReadonlyMap<string, Task>): Task {
  const found = tasks.get(task) ?? tasks.get(`Mbpp/${task}`) ?? tasks.get(task.replace(/^Mbpp\//i, ""));
  if (found) return found;
  const hint = tasks.size > 0 ? "Give the problems that these samples are for." : "Give the problems file too.";
  throw badFile(place, `there is no problem ${JSON.stringify(task)} for this sample.`, hint);
}

function caseOf({ problem }: Task, program: Program, source: Source): EvalCase {
  const { id, reference, keeps } = problem;
  const own = reference && program !== reference && { reference: { ...reference, keeps } };
  return { id, task: id, ...program, ...own, source };
}

function referenceCase(task: Task): EvalCase {
  const { reference, referenceAnswer } = task.problem;
  if (!reference)
    throw badFile(task.entry.place, "there is no reference solution to score.", "Give the samples file too.");
  const program = referenceAnswer ? task.problem.programFor(referenceAnswer, []) : reference;
  return caseOf(task, program, { format: task.format.name, isReference: true });
}

/** One case for each sample, or for each reference solution if there are no samples. */
export function benchmarkCases(entries: readonly Entry[]): EvalCase[] {
  const [tasks, samples] = sortOut(entries);
  for (const { entry, format } of tasks.values()) refuseUnread(entry, format, samples.length > 0);
  if (samples.length === 0) return Array.from(tasks.values(), referenceCase);

  const peers = new Map<Format, Answer[]>();
  const answered = samples.map((sample) => {
    const task = taskFor(sample, tasks);
    const code = codeInReply(sample.text, task.problem);
    const answer = { code: code ?? sample.text, isWhole: sample.isWhole };
    if (!peers.has(task.format)) peers.set(task.format, []);
    peers.get(task.format)?.push(answer);
    return { task, answer, isFromReply: code !== undefined };
  });
  const tasksWithoutSamples = tasks.size - new Set(answered.map(({ task }) => task)).size;
  return answered.map(({ task, answer, isFromReply }) => {
    const program = task.problem.programFor(answer, peers.get(task.format) ?? []);
    return caseOf(task, program, {
      format: task.format.name,
      tasksWithoutSamples,
      ...(isFromReply && { isFromReply }),
    });
  });
}
