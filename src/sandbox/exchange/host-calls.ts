import { base64 } from "../../protocol/base64.ts";
import { decodeData, encodeData } from "../../protocol/data.ts";
import { type Answer, MAX_PENDING_CALLS } from "../../protocol/exchange.ts";
import { functionNamed } from "../options/audience.ts";
import type { ExchangeContext } from "./exchange.ts";

const MAX_MESSAGE_LENGTH = 4096;

/** Only the message goes to the guest: a stack would show it the page's code. */
function failure(error: unknown): Answer {
  let text = "The host function failed";
  try {
    text = String((error as Error | undefined)?.message ?? error);
  } catch {
    // What was thrown cannot be made into text.
  }
  return { text: text.slice(0, MAX_MESSAGE_LENGTH), isError: true };
}

/** Calls the page's functions for one run or cell. */
export class HostCalls {
  readonly #context: ExchangeContext;
  readonly #signal: AbortSignal;
  /** For each call under way, the function that writes it to the audit log. */
  readonly #pending = new Set<(error: string | undefined) => void>();

  constructor(context: ExchangeContext, signal: AbortSignal) {
    this.#context = context;
    this.#signal = signal;
    signal.addEventListener("abort", () => {
      for (const log of this.#pending) log("The run ended first");
      this.#pending.clear();
    });
  }

  start(id: number, name: string, args: string): void {
    const { trail, tell } = this.#context;
    const since = performance.now();
    const log = (error: string | undefined): void => trail?.called(name, error, performance.now() - since);
    const finish = (answer: Answer): void => {
      // Also after a cell has ended, since its process may still be waiting.
      tell({ kind: "answer", id, ...answer });
      if (this.#pending.delete(log)) log(answer.isError ? answer.text : undefined);
    };
    this.#pending.add(log);
    // A guest can leave any number behind it, by starting processes that call and die.
    if (this.#pending.size > MAX_PENDING_CALLS) finish(failure("Too many host calls are under way"));
    // Later, so that the function cannot run in the middle of the worker's event.
    else queueMicrotask(() => this.#perform(name, args).catch(failure).then(finish));
  }

  async #perform(name: string, argsText: string): Promise<Answer> {
    const { functionNames } = this.#context;
    const target = functionNamed(functionNames, name);
    if (!target) {
      throw new Error(
        `There is no host function ${JSON.stringify(name)}. The host has ${functionNames.join(", ") || "none"}`,
      );
    }
    const args = decodeData(argsText, base64);
    if (!Array.isArray(args)) throw new TypeError("The arguments are not a list");
    const result = await target.apply({ signal: this.#signal }, args);
    return { text: encodeData(result ?? null, `${name}()`, base64), isError: false };
  }
}
