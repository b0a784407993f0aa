import type { Task, Wait } from "../../../worker/syscalls.ts";

class Descent implements Wait {
  readonly task: Task<unknown>;
  result: unknown;

  constructor(task: Task<unknown>) {
    this.task = task;
  }

  ready(): boolean {
    return true;
  }
}

/** Has `drive` run a task, so that the host's stack does not grow with the guest's recursion. */
export function* descend<Result>(task: Task<Result>): Task<Result> {
  const descent = new Descent(task);
  yield descent;
  return descent.result as Result;
}

/** Runs a task that may `descend`. */
export function* drive<Result>(task: Task<Result>): Task<Result> {
  const stack = [new Descent(task)];
  for (let thrown: { error: unknown } | undefined; ; ) {
    const top = stack.at(-1) as Descent;
    let step: IteratorResult<Wait | undefined, unknown>;
    try {
      step = thrown ? top.task.throw(thrown.error) : top.task.next();
      thrown = undefined;
    } catch (error) {
      stack.pop();
      if (stack.length === 0) throw error;
      thrown = { error };
      continue;
    }
    if (step.done) {
      top.result = step.value;
      stack.pop();
      if (stack.length === 0) return step.value as Result;
    } else if (step.value instanceof Descent) stack.push(step.value);
    else {
      try {
        yield step.value;
      } catch (error) {
        thrown = { error };
      }
    }
  }
}
