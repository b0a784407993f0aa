import type { Bundle } from "../../../protocol/exchange.ts";
import { eventFile, type HostCall, type Task } from "../../../worker/syscalls.ts";
import { FIRST_HIDDEN_FD, type ProcessContext } from "./service.ts";

/** A list, which the engine makes much faster than an object. */
type TakenAnswer = [id: number, isError: boolean, text: string];

export interface PageService {
  functionNames(): readonly string[];
  display(data: Bundle, id: string | undefined): void;
  /** Calls a host function. `id` is the guest's own number for the call. */
  start(id: number, name: string, args: string): Task<void>;
  /** A descriptor that is readable while `takeAnswers` has some to give. */
  openAnswers(): number;
  takeAnswers(): Task<TakenAnswer[]>;
  returned(value: string): void;
}

export default function createPageService({ process, files }: ProcessContext): PageService {
  const { page } = process;
  const calls = new Map<number, HostCall>();
  process.cleanUps.push(() => {
    for (const call of calls.values()) call.cancel();
  });
  return {
    functionNames: () => page.functionNames,
    display: (data, id) => page.display(data, id),
    *start(id, name, args): Task<void> {
      calls.get(id)?.cancel();
      const call = page.call(process, String(name), String(args));
      calls.set(id, call);
      // So that the answer comes at the same point of a deterministic program each time.
      while (process.clock.skipTo && !call.ready()) yield { ready: call.ready, on: "asset", isBilled: true };
    },
    openAnswers: () =>
      files.adopt(
        eventFile(() => [...calls.values()].some((call) => call.ready())),
        FIRST_HIDDEN_FD,
      ),
    *takeAnswers(): Task<TakenAnswer[]> {
      const answers: TakenAnswer[] = [];
      for (const [id, call] of calls) {
        if (!call.ready()) continue;
        calls.delete(id);
        const { isError, text } = yield* call.answer();
        answers.push([id, isError, text]);
      }
      return answers;
    },
    returned: (value) => page.returned(String(value)),
  };
}
