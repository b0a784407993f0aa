import type { SandboxError } from "../../errors.ts";
import { base64 } from "../../protocol/base64.ts";
import { type Data, decodeData } from "../../protocol/data.ts";
import { type FromGuest, MAX_DATA_LENGTH, type ToGuest } from "../../protocol/exchange.ts";
import type { CellResult, RunOptions, RunResult } from "../api/types.ts";
import type { RunTrail } from "../audit/run-trail.ts";
import type { Masker } from "../secrets/masker.ts";
import { DisplayList } from "./displays.ts";
import { forwardEvents } from "./events.ts";
import { HostCalls } from "./host-calls.ts";
import { maskedData } from "./masking.ts";
import { TraceLog } from "./trace.ts";

/** What a run or a cell lends to its exchange. */
export interface ExchangeContext extends Pick<RunOptions, "onDisplay" | "events"> {
  readonly functionNames: readonly string[];
  readonly maxSteps: number;
  /** Of the displays that the result keeps. */
  readonly maxDisplayBytes: number;
  readonly masker: Masker | undefined;
  readonly trail: RunTrail | undefined;
  /** How long the output's text is so far. */
  outputLength(): number;
  tell(message: ToGuest): void;
  /** Ends the run for a mistake of the caller's. */
  fail(mistake: SandboxError): void;
}

export type ExchangeFields = Pick<RunResult, "displays" | "trace"> & Pick<CellResult, "returned">;

/** The page's end of all that one run or cell says beside its output. It loads with the first such message. */
export class Exchange {
  readonly #context: ExchangeContext;
  readonly #ended = new AbortController();
  readonly #displays: DisplayList;
  readonly #calls: HostCalls;
  readonly #trace: TraceLog;
  #returned: Data | undefined;
  #isListening = false;

  constructor(context: ExchangeContext) {
    this.#context = context;
    this.#displays = new DisplayList(context);
    this.#calls = new HostCalls(context, this.#ended.signal);
    this.#trace = new TraceLog(context);
  }

  /** Throws on anything that a sound worker would not say. What a guest could make it say is passed over. */
  hear(message: FromGuest): void {
    if (message.kind === "display") this.#displays.add(message.data, message.id);
    else if (message.kind === "call") this.#calls.start(message.id, String(message.name), checkedText(message.args));
    else if (message.kind === "returned") this.#returned = this.#read(checkedText(message.value));
    else if (message.kind === "step") this.#trace.add(message.step);
    else if (!this.#isListening) {
      this.#isListening = true;
      void forwardEvents(this.#context, this.#ended.signal);
    }
  }

  close(): void {
    this.#ended.abort();
  }

  /** `dropped` is how much of the output's start is gone, as from a background process's log. */
  fields(dropped: number, hasReturned: boolean): ExchangeFields {
    const moved = <Item extends { outputOffset: number }>(item: Item): Item =>
      dropped === 0 ? item : { ...item, outputOffset: Math.max(0, item.outputOffset - dropped) };
    const { steps, truncated } = this.#trace;
    return {
      displays: this.#displays.all.map(moved),
      ...(this.#context.maxSteps > 0 && { trace: { steps: steps.map(moved), truncated } }),
      ...(hasReturned && this.#returned !== undefined && { returned: this.#returned }),
    };
  }

  #read(text: string): Data | undefined {
    const { masker } = this.#context;
    try {
      const value = decodeData(text, base64);
      return masker ? maskedData(value, masker) : value;
    } catch {
      // The guest has gone round its own library.
      return undefined;
    }
  }
}

function checkedText(text: unknown): string {
  if (typeof text === "string" && text.length <= MAX_DATA_LENGTH) return text;
  throw new Error("A worker sent a bad value.");
}
