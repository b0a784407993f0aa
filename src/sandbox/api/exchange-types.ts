import type { Data } from "../../protocol/data.ts";

export type { DisplayEvent } from "../../protocol/exchange.ts";
export type { Data };

/** A guest chooses the arguments, so check them. `signal` aborts when the run ends. */
// biome-ignore lint/suspicious/noExplicitAny: a function declares the arguments that it expects.
// biome-ignore lint/suspicious/noConfusingVoidType: a function may return nothing.
export type HostFunction = (this: { signal: AbortSignal }, ...args: any[]) => Data | void | Promise<Data | void>;

/**
 * Something to look at, as a Jupyter MIME bundle: `image/png` and its kin in base64; `image/svg+xml`, `text/html`,
 * `application/json` and `text/plain` as text. It counts toward `maxOutputBytes`. A guest chose all of it, so show it
 * with `renderDisplay` of `sandglass/display`, and never as the page's own HTML.
 */
export interface Display {
  data: Record<string, string>;
  /** A later display with the same id replaces this one, in its place, which is how a drawing moves. */
  id?: string;
  /** Its place in `result.output`, as an index into that string. */
  outputOffset: number;
}

export interface TraceValue {
  type: string;
  /** Much as `repr` would give it, shortened with "…". */
  text: string;
  /** For all but numbers, text, `None` and their like. Two names for one object have the same `ref`. */
  ref?: number;
}

export interface TraceFrame {
  name: string;
  variables: Record<string, TraceValue>;
}

/** A container or an instance. */
export interface TraceObject {
  type: string;
  /** By index, key or attribute. A set's have empty labels. */
  entries: [label: string, value: TraceValue][];
  /** How many more it has. */
  omitted: number;
}

/** The program just before a line runs, or as a function starts, returns or meets an exception. */
export interface TraceStep {
  event: "line" | "call" | "return" | "exception";
  file: string;
  line: number;
  /** How much of `result.output` had been written. */
  outputOffset: number;
  /** Outermost first. Steps share the frames and objects that have not changed. */
  frames: TraceFrame[];
  /** In a deep recursion: how many frames are left out after the first. */
  omittedFrames?: number;
  /** What the variables lead to, by `ref`. */
  objects: Record<number, TraceObject>;
  /** What is returned, or the exception. */
  value?: TraceValue;
}
