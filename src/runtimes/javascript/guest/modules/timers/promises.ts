import { AbortError } from "../../core/errors.ts";
import { validateObject } from "../../core/validate.ts";
import { timers } from "../../timers/timers.ts";
import { validateSignal } from "../../util/validate.ts";

interface Options {
  readonly signal?: AbortSignal;
  readonly ref?: boolean;
}

type Timer = Disposable & { unref(): unknown };

/** Starts a timer under the options. Returns the function that ends it. */
function supervise(options: Options, start: () => Timer, onAbort: (error: AbortError) => void): () => void {
  validateObject(options, "options");
  const { signal, ref = true } = options;
  validateSignal(signal, "options.signal");
  if (signal?.aborted) throw new AbortError(signal.reason);
  const timer = start();
  if (!ref) timer.unref();
  const abort = (): void => {
    end();
    onAbort(new AbortError(signal?.reason));
  };
  const end = (): void => {
    timer[Symbol.dispose]();
    signal?.removeEventListener("abort", abort);
  };
  signal?.addEventListener("abort", abort);
  return end;
}

function after<Value>(start: (fire: () => void) => Timer, value: Value, options: Options = {}): Promise<Value> {
  return new Promise((resolve, reject) => {
    const fire = (): void => {
      end();
      resolve(value);
    };
    const end = supervise(options, () => start(fire), reject);
  });
}

function setTimeout<Value>(delay?: number, value?: Value, options?: Options): Promise<Value | undefined> {
  return after((fire) => timers.setTimeout(fire, delay), value, options);
}

function setImmediate<Value>(value?: Value, options?: Options): Promise<Value | undefined> {
  return after(timers.setImmediate, value, options);
}

async function* setInterval<Value>(
  delay?: number,
  value?: Value,
  options: Options = {},
): AsyncGenerator<Value | undefined> {
  let owed = 0;
  let failure: AbortError | undefined;
  let wake = (): void => {};
  const tick = (): void => {
    owed++;
    wake();
  };
  const fail = (error: AbortError): void => {
    failure = error;
    wake();
  };
  const end = supervise(options, () => timers.setInterval(tick, delay), fail);
  try {
    while (!failure) {
      if (owed === 0) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
      for (; owed > 0; owed--) yield value;
    }
    throw failure;
  } finally {
    end();
  }
}

const scheduler = {
  wait: (delay: number, options?: Options): Promise<unknown> => setTimeout(delay, undefined, options),
  yield: (): Promise<unknown> => setImmediate(),
};

export default { setTimeout, setImmediate, setInterval, scheduler };
