// What a guest and the page say to each other beside the standard streams: displays, host functions, steps and events.
// Values travel as the text of data.ts, which the kernel only measures and passes on.

/** What a reader did to a display. `x` and `y` are fractions of the picture's size, from its top left corner. */
export type DisplayEvent =
  | { type: "keydown" | "keyup" /** As `KeyboardEvent.key`. */; key: string }
  | {
      type: "pointerdown" | "pointermove" | "pointerup";
      x: number;
      y: number /** As `MouseEvent.button`. */;
      button?: number;
    };

/** Who follows one run or one cell, and how. */
export interface Audience {
  /** Someone sees each display as it comes, so that a drawing is worth animating. */
  readonly isWatching: boolean;
  readonly sendsEvents: boolean;
  readonly countsSleep: boolean;
  /** How many steps to trace, or 0. */
  readonly maxSteps: number;
}

export const NO_AUDIENCE: Audience = { isWatching: false, sendsEvents: false, countsSleep: true, maxSteps: 0 };

/** By MIME type. */
export type Bundle = Readonly<Record<string, string>>;

export type FromGuest =
  | { readonly kind: "display"; readonly data: Bundle; readonly id: string | undefined }
  | { readonly kind: "call"; readonly id: number; readonly name: string; readonly args: string }
  /** The result of `Interpreter.call`. */
  | { readonly kind: "returned"; readonly value: string }
  /** JSON, in the form that sandbox/exchange/trace.ts reads. Null says that there were more steps. */
  | { readonly kind: "step"; readonly step: string | null }
  | { readonly kind: "listening" };

/** The text of a value, or with `isError` a message. */
export interface Answer {
  readonly text: string;
  readonly isError: boolean;
}

export type ToGuest =
  | ({ readonly kind: "answer"; readonly id: number } & Answer)
  /** Null is the end of the events, as when a window is closed. */
  | { readonly kind: "event"; readonly event: DisplayEvent | null };

/** Of a value's text. */
export const MAX_DATA_LENGTH: number = 8 * 2 ** 20;
/** Of all of a run's steps. */
export const MAX_TRACE_LENGTH: number = 32 * 2 ** 20;
/** Of a display's id, a MIME type and a host function's name. */
export const MAX_NAME_LENGTH = 256;
/** For each run. */
export const MAX_PENDING_CALLS = 1024;

export const MIME_TYPE: RegExp = /^[a-z]+\/[\w.+-]{1,200}$/;

/** Whether a guest's value, whatever its declared type, makes a display. */
export function isDisplay(data: unknown, id: unknown): data is Bundle {
  const entries = typeof data === "object" && data !== null ? Object.entries(data) : [];
  const hasGoodId = id === undefined || (typeof id === "string" && id.length <= MAX_NAME_LENGTH);
  const isGood = ([type, content]: [string, unknown]): boolean => MIME_TYPE.test(type) && typeof content === "string";
  return hasGoodId && entries.length > 0 && entries.every(isGood);
}

/** Pictures are in base64, but for SVG. */
export const isBase64 = (type: string): boolean => /^(image|audio|video)\/|\/pdf$/.test(type) && !type.endsWith("+xml");
