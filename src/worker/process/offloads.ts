import type { LoadableName, OffloadAnswer, Post } from "../../protocol/messages.ts";
import { fromWire } from "../../protocol/wire-error.ts";
import type { Task } from "../scheduling/task.ts";

/** One job's calls to side workers, which the page makes for it. */
export class Offloads {
  readonly #run: number;
  readonly #post: Post;
  readonly #answers = new Map<number, OffloadAnswer | undefined>();
  #lastId = 0;

  constructor(run: number, post: Post) {
    this.#run = run;
    this.#post = post;
  }

  *call(script: LoadableName, args: readonly unknown[]): Task<unknown> {
    const run = this.#run;
    const id = ++this.#lastId;
    const latest = (): OffloadAnswer | undefined => this.#answers.get(id);
    this.#answers.set(id, undefined);
    this.#post({ type: "offload", run, id, script, args });
    try {
      for (;;) {
        const answer = latest();
        if (answer?.state === "returned") return answer.value;
        if (answer?.state === "unavailable") throw fromWire(answer.error);
        if (answer?.state === "threw") throw Object.assign(new Error(answer.message), { name: answer.name });
        // As for an asset, a deterministic run keeps its turn. Waiting for a side worker to be free is off the clock.
        yield { ready: (): boolean => latest() !== answer, on: "asset", isBilled: answer !== undefined };
      }
    } finally {
      // The process was killed, or its run stopped.
      if ((latest()?.state ?? "running") === "running") this.#post({ type: "cancel-offload", run, id });
      this.#answers.delete(id);
    }
  }

  answer(id: number, answer: OffloadAnswer): void {
    if (this.#answers.has(id)) this.#answers.set(id, answer);
  }
}
