import { MAX_TRACE_LENGTH } from "../../protocol/exchange.ts";
import type { TraceFrame, TraceObject, TraceStep, TraceValue } from "../api/exchange-types.ts";
import type { ExchangeContext } from "./exchange.ts";
import { maskedExcerpt } from "./masking.ts";

// A step as _sandglass/page/tracing.py writes it. Null in place of a frame or an object means the same as in the step
// before, which the two steps then share.
type WireValue = [type: string, text: string, ref: number | null];
type WireEntries = [label: string, value: WireValue][];
type WireFrame = [name: string, variables: WireEntries];
type WireObject = [type: string, entries: WireEntries, omitted: number];
type WireStep = [
  event: TraceStep["event"],
  file: string,
  line: number,
  frames: (WireFrame | null)[],
  omittedFrames: number,
  objects: [ref: number, object: WireObject | null][],
  value: WireValue | null,
];

const EVENTS: readonly TraceStep["event"][] = ["line", "call", "return", "exception"];

function known<Value>(value: Value | undefined): Value {
  if (value === undefined) throw new TypeError("A step refers to nothing.");
  return value;
}

/** The steps of one run. Each field is rebuilt here, so that a caller gets the declared types whatever was sent. */
export class TraceLog {
  readonly steps: TraceStep[] = [];
  truncated = false;
  readonly #context: ExchangeContext;
  #length = 0;

  constructor(context: ExchangeContext) {
    this.#context = context;
  }

  add(text: string | null): void {
    this.#length += text?.length ?? 0;
    this.truncated ||= this.steps.length >= this.#context.maxSteps || !(this.#length <= MAX_TRACE_LENGTH);
    try {
      if (text === null) this.truncated = true;
      else if (!this.truncated) this.steps.push(this.#read(JSON.parse(text)));
    } catch {
      // The program has tampered with its tracer.
      this.truncated = true;
    }
  }

  #read([event, file, line, frames, omittedFrames, objects, value]: WireStep): TraceStep {
    const last = this.steps.at(-1);
    const objectAt = (ref: number, object: WireObject | null): TraceObject =>
      object ? this.#object(object) : known(last?.objects[ref]);
    return {
      event: known(EVENTS.find((each) => each === event)),
      file: this.#text(file),
      line: Number(line),
      outputOffset: this.#context.outputLength(),
      frames: frames.map((frame, index) => (frame ? this.#frame(frame) : known(last?.frames[index]))),
      ...(omittedFrames > 0 && { omittedFrames: Number(omittedFrames) }),
      objects: Object.fromEntries(objects.map(([ref, object]) => [Number(ref), objectAt(Number(ref), object)])),
      ...(value && { value: this.#value(value) }),
    };
  }

  #frame([name, variables]: WireFrame): TraceFrame {
    return { name: this.#text(name), variables: Object.fromEntries(this.#entries(variables)) };
  }

  #object([type, entries, omitted]: WireObject): TraceObject {
    return { type: this.#text(type), entries: this.#entries(entries), omitted: Number(omitted) };
  }

  #entries(entries: WireEntries): [string, TraceValue][] {
    return entries.map(([label, value]) => [this.#text(label), this.#value(value)]);
  }

  #value([type, text, ref]: WireValue): TraceValue {
    return { type: this.#text(type), text: this.#text(text), ...(ref !== null && { ref: Number(ref) }) };
  }

  #text(text: string): string {
    const { masker } = this.#context;
    return masker ? maskedExcerpt(String(text), masker) : String(text);
  }
}
