import { defineInterface } from "./interface.ts";

/** In the order of their legacy codes, from 1. A dash is a code that no name has any more. */
const NAMES = (
  "IndexSize - HierarchyRequest WrongDocument InvalidCharacter - NoModificationAllowed NotFound NotSupported " +
  "InUseAttribute InvalidState Syntax InvalidModification Namespace InvalidAccess - TypeMismatch Security Network " +
  "Abort URLMismatch QuotaExceeded Timeout InvalidNodeType DataClone"
).split(" ");

export class DOMException {
  readonly #name: string;
  readonly #message: string;

  constructor(message: unknown = "", options: unknown = "Error") {
    const isDictionary = typeof options === "object" && options !== null;
    this.#message = `${message}`;
    this.#name = `${isDictionary ? (Reflect.get(options, "name") ?? "Error") : options}`;
    if (isDictionary && "cause" in options) {
      Object.defineProperty(this, "cause", { value: options.cause, writable: true, configurable: true });
    }
    Error.captureStackTrace(this);
  }

  get name(): string {
    return this.#name;
  }

  get message(): string {
    return this.#message;
  }

  get code(): number {
    return NAMES.findIndex((name: string): boolean => `${name}Error` === this.#name) + 1;
  }
}

Object.setPrototypeOf(DOMException.prototype, Error.prototype);
defineInterface(DOMException);
for (const [index, name] of NAMES.entries()) {
  if (name === "-") continue;
  const words = name.replace("InUse", "Inuse").replace(/\B(?=[A-Z][a-z])/g, "_");
  const constant = { [`${words.toUpperCase()}_ERR`]: { value: index + 1, enumerable: true } };
  Object.defineProperties(DOMException, constant);
  Object.defineProperties(DOMException.prototype, constant);
}
