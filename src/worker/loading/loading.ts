import type { Task, Wait } from "../scheduling/task.ts";

/** Has each waiting process look whether its wait is over. */
export interface Waker {
  notify(): void;
}

/** Waits for a promise, off the clock. On a thread that can block no promise may ever settle, so it must not use this. */
export function* settled<Result>(waker: Waker, promise: Promise<Result>): Task<Result> {
  let outcome: (() => Result) | undefined;
  promise
    .then(
      (result) => (): Result => result,
      (error: unknown) => (): never => {
        throw error;
      },
    )
    .then((found) => {
      outcome = found;
      waker.notify();
    });
  while (!outcome) yield { ready: (): boolean => outcome !== undefined, on: "asset" };
  return outcome();
}

/** Something that a worker loads once. Whichever process wants it moves it on, so none that is stopped can strand it. */
export class Loading<Result> {
  readonly #begin: () => Task<Result>;
  #attempt: { readonly task: Task<Result>; wait?: Wait; failure?: { error: unknown } } | undefined;
  #loaded: { readonly value: Result } | undefined;

  constructor(begin: () => Task<Result>) {
    this.#begin = begin;
  }

  get isDone(): boolean {
    return this.#loaded !== undefined;
  }

  /** A failure is not kept, so that a later run can try again. */
  *result(): Task<Result> {
    this.#attempt ??= { task: this.#begin() };
    const attempt = this.#attempt;
    const canGoOn = (): boolean => this.isDone || !!attempt.failure || (attempt.wait?.ready() ?? true);
    while (!this.#loaded) {
      if (attempt.failure) throw attempt.failure.error;
      try {
        const step = canGoOn() ? attempt.task.next() : undefined;
        if (step?.done) this.#loaded = { value: step.value };
        else if (step) attempt.wait = step.value;
      } catch (error) {
        attempt.failure = { error };
        this.#attempt = undefined;
        throw error;
      }
      if (!this.#loaded) yield { ready: canGoOn, on: "asset" };
    }
    return this.#loaded.value;
  }
}
