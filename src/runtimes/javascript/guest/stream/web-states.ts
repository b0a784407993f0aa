// Node's streams watch and abort a web stream through two symbols, which the library of web streams lacks.

const CLOSED = Symbol.for("nodejs.webstream.isClosedPromise");
const FAIL = Symbol.for("nodejs.webstream.controllerErrorFunction");

interface Inner {
  _state: string;
  _storedError: unknown;
  _readableStreamController?: { error(reason: unknown): void };
  _writableStreamController?: { error(reason: unknown): void };
}

/** The library tells only the one reader that holds the lock, so this watches the field that it sets. */
function watchClosing(stream: Inner): Promise<void> {
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  let state = stream._state;
  const set = (next: string): void => {
    state = next;
    if (next === "closed") resolve();
    // The error is stored just after the state.
    else if (next === "errored") queueMicrotask(() => reject(stream._storedError));
  };
  Object.defineProperty(stream, "_state", { get: () => state, set, configurable: true });
  set(state);
  promise.catch(() => {});
  return promise;
}

export function exposeState(prototype: object): void {
  Object.defineProperties(prototype, {
    [CLOSED]: {
      get(this: Inner): unknown {
        if (!this._state) return undefined;
        return Reflect.get(Object.defineProperty(this, CLOSED, { value: { promise: watchClosing(this) } }), CLOSED);
      },
    },
    [FAIL]: {
      value(this: Inner, reason: unknown): void {
        (this._readableStreamController ?? this._writableStreamController)?.error(reason);
      },
    },
  });
}
