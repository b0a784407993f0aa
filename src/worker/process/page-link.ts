import { ErrnoError } from "../../fs/errno.ts";
import { utf8Length } from "../../fs/paths.ts";
import {
  type Answer,
  type Audience,
  type Bundle,
  type DisplayEvent,
  isDisplay,
  MAX_DATA_LENGTH,
  MAX_NAME_LENGTH,
  MAX_PENDING_CALLS,
  MAX_TRACE_LENGTH,
  type ToGuest,
} from "../../protocol/exchange.ts";
import { never, type Task } from "../scheduling/task.ts";
import type { Job } from "./job.ts";
import type { HostCall, Page, Process } from "./process.ts";

/** A message to the page and its answer take about as long as this many instructions. */
const UNITS_PER_CALL = 50_000;
/** Off the clock is not for ever: a run may rest for this many times its time limit. */
const REST_PER_TIME_LIMIT = 10;
/** A trace ends early rather than take the time that the program itself needs. */
const TRACE_PER_TIME_LIMIT = 1 / 3;
const MAX_QUEUED_EVENTS = 256;

/** One job's end of the exchange with the page. See `Page` for what each call does. */
export class PageLink implements Page {
  readonly functionNames: readonly string[];
  audience!: Audience;
  isInputSecret = false;
  readonly #job: Job;
  readonly #calls = new Map<number, { answer: Answer | undefined }>();
  /** What the last display of each id has taken of the output limit. */
  readonly #displayBytes = new Map<string, number>();
  #events: (DisplayEvent | null)[] | undefined;
  #lastCall = 0;
  #timeLimitMs = 0;
  #restedMs = 0;
  #traceLength = 0;

  constructor(job: Job, functionNames: readonly string[], audience: Audience) {
    this.#job = job;
    this.functionNames = functionNames;
    this.renew(audience);
  }

  /** For whenever the job's budget starts over. */
  renew(audience: Audience = this.audience): void {
    // An animation takes a different number of frames each time.
    this.audience = this.#job.clock.skipTo ? { ...audience, isWatching: false } : audience;
    this.#displayBytes.clear();
    this.#events = undefined;
    this.#timeLimitMs = this.#job.budget.limits.timeoutMs;
    this.#restedMs = 0;
    this.#traceLength = 0;
  }

  hear(message: ToGuest): void {
    if (message.kind === "answer") {
      const call = this.#calls.get(message.id);
      if (call) call.answer = message;
      return;
    }
    const { event } = message;
    if (this.#events && (!event || this.#events.length < MAX_QUEUED_EVENTS)) this.#events.push(event);
    if (!event?.type.endsWith("down")) return;
    // A game lasts for as long as someone plays it. Only the page can bring this about.
    const { budget } = this.#job;
    budget.limits = { ...budget.limits, timeoutMs: budget.spentMs + this.#timeLimitMs };
    this.#restedMs = 0;
  }

  display(data: Bundle, id: string | undefined): void {
    if (!isDisplay(data, id)) throw new ErrnoError("EINVAL", "a display needs text for each MIME type, and a short id");
    const { budget } = this.#job;
    const bytes = [id ?? "", ...Object.entries(data).flat()].reduce((sum, text) => sum + utf8Length(text), 0);
    // The page keeps only the last display of an id, so a moving drawing costs what one frame does.
    const wanted = bytes - (id === undefined ? 0 : (this.#displayBytes.get(id) ?? 0));
    if (budget.takeOutput(wanted) < wanted) throw budget.stop("output");
    if (id !== undefined && Number.isFinite(budget.limits.maxOutputBytes)) this.#displayBytes.set(id, bytes);
    this.#job.say({ kind: "display", data, id }, bytes);
  }

  call(process: Process, name: string, args: string): HostCall {
    if (name.length > MAX_NAME_LENGTH || args.length > MAX_DATA_LENGTH) throw new ErrnoError("E2BIG");
    if (this.#calls.size >= MAX_PENDING_CALLS) throw new ErrnoError("EAGAIN", "too many host calls are under way");
    process.charge(UNITS_PER_CALL + args.length);
    const id = ++this.#lastCall;
    const state: { answer: Answer | undefined } = { answer: undefined };
    // The page holds the arguments until it has answered.
    const release = process.memory.hold(args.length);
    const ready = (): boolean => state.answer !== undefined;
    const cancel = (): void => void (this.#calls.delete(id) && release());
    // As for an asset, a deterministic run keeps its turn, and its clock stands still.
    const on = process.clock.skipTo ? "asset" : "network";
    this.#calls.set(id, state);
    this.#job.say({ kind: "call", id, name, args }, args.length);
    return {
      ready,
      cancel,
      *answer(): Task<Answer> {
        while (!state.answer) yield { ready, on, isBilled: true };
        cancel();
        process.charge(state.answer.text.length);
        return state.answer;
      },
    };
  }

  returned(value: string): void {
    if (value.length > MAX_DATA_LENGTH) throw new ErrnoError("E2BIG");
    this.#job.say({ kind: "returned", value }, value.length);
  }

  step(step: string | null, tracingMs: number): boolean {
    if (this.audience.maxSteps === 0) return false;
    this.#traceLength += step?.length ?? 0;
    const fits =
      step !== null && this.#traceLength <= MAX_TRACE_LENGTH && tracingMs <= TRACE_PER_TIME_LIMIT * this.#timeLimitMs;
    this.#job.say({ kind: "step", step: fits ? step : null }, fits ? step.length : 0);
    return fits;
  }

  *rest(ms: number, drawingMs: number): Task<boolean> {
    const { isWatching, countsSleep } = this.audience;
    const { budget, clock } = this.#job;
    if (!isWatching || !(ms >= 0)) return false;
    // A guest could lie about what its frame took, so where sleep is counted that is too. The animation then ends
    // before its frames could use up the time that the program itself needs.
    const isSpent =
      this.#restedMs + ms > REST_PER_TIME_LIMIT * this.#timeLimitMs || budget.remainingMs < this.#timeLimitMs / 2;
    if (countsSleep && isSpent) return false;
    if (!countsSleep && drawingMs > 0) budget.addTime(-Math.min(drawingMs, ms, budget.spentMs));
    const since = clock.monotonicMs();
    try {
      while (clock.monotonicMs() < since + ms) yield { ready: never, until: since + ms, on: "input" };
    } finally {
      // By the clock, since even the shortest timer takes a millisecond.
      this.#restedMs += clock.monotonicMs() - since;
    }
    return true;
  }

  *nextEvent(timeoutMs: number | undefined): Task<DisplayEvent | null | undefined> {
    if (!this.audience.sendsEvents) return null;
    if (!this.#events) this.#job.say({ kind: "listening" }, 0);
    this.#events ??= [];
    const events = this.#events;
    const until = timeoutMs === undefined ? undefined : this.#job.clock.monotonicMs() + timeoutMs;
    if (events.length === 0 && timeoutMs !== 0) yield { ready: (): boolean => events.length > 0, until, on: "input" };
    // The end stays, for whoever asks next.
    return events[0] === null ? null : events.shift();
  }
}
