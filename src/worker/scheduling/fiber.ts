import { never, type Task, type Wait } from "./task.ts";

export type Outcome = { readonly value: number } | { readonly error: unknown };

interface Owner {
  /** Throws if the process must end. */
  check(): void;
  finish(outcome: Outcome): void;
}

/** Where an engine's stack is suspended, or how its call ended. */
type EngineState<Result> =
  | { readonly wait: Wait | undefined; resume(): void; fail(error: unknown): void }
  | { readonly result: Result }
  | { readonly error: unknown };

/** A process's place in its program. */
export class Fiber {
  /** What it is blocked on. */
  wait: Wait | undefined;
  hasStarted = false;
  readonly #task: Task<number>;
  readonly #owner: Owner;
  #onEngineState: (state: EngineState<never>) => void = never;

  constructor(task: Task<number>, owner: Owner) {
    this.#task = task;
    this.#owner = owner;
  }

  /** Goes on to the next yield. If this returns a promise, the thread is still taken until that settles. */
  step(): Promise<void> | undefined {
    this.hasStarted = true;
    this.wait = undefined;
    return this.#advance(() => {
      try {
        this.#owner.check();
      } catch (end) {
        return this.#task.throw(end);
      }
      return this.#task.next();
    });
  }

  /** With JSPI: makes a call on a stack of its own, and passes each `pause` of that stack on as a yield. */
  *onOwnStack<Result>(call: () => Promise<Result>): Task<Result> {
    let state!: EngineState<Result>;
    const running = (start: () => void): Wait => ({
      ready: never,
      busy: new Promise((handBack) => {
        this.#onEngineState = (next): void => {
          state = next;
          handBack();
        };
        start();
      }),
    });
    yield running(() => {
      call().then(
        (result) => this.#onEngineState({ result: result as never }),
        (error: unknown) => this.#onEngineState({ error }),
      );
    });
    while ("wait" in state) {
      const { wait, resume, fail } = state;
      let goOn = resume;
      try {
        yield wait;
      } catch (error) {
        goOn = (): void => fail(error);
      }
      yield running(goOn);
    }
    if ("error" in state) throw state.error;
    return state.result;
  }

  /** For an import to suspend on, inside `onOwnStack`. */
  pause(wait: Wait | undefined): Promise<void> {
    return new Promise((resume, fail) => this.#onEngineState({ wait, resume, fail }));
  }

  #advance(go: () => IteratorResult<Wait | undefined, number>): Promise<void> | undefined {
    let step: IteratorResult<Wait | undefined, number>;
    try {
      step = go();
    } catch (error) {
      this.#owner.finish({ error });
      return undefined;
    }
    if (step.done) this.#owner.finish({ value: step.value });
    else if (step.value?.busy) return step.value.busy.then(() => this.#advance(() => this.#task.next()));
    else this.wait = step.value;
    return undefined;
  }
}
