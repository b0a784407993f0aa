import type { Frame } from "../../services/trace.ts";
import { describeFrame } from "./stack.ts";

/** A frame as `Error.prepareStackTrace` gets it. The engine keeps no receivers or functions, as V8's strict mode. */
export class CallSite {
  readonly #frame: Frame;

  constructor(frame: Frame) {
    this.#frame = frame;
  }

  getFileName(): string | undefined {
    return this.#frame.file;
  }

  getScriptNameOrSourceURL(): string | undefined {
    return this.#frame.file;
  }

  getLineNumber(): number | null {
    return this.isNative() ? null : this.#frame.line;
  }

  getColumnNumber(): number | null {
    return this.isNative() ? null : this.#frame.column;
  }

  getFunctionName(): string | null {
    return this.#frame.name || null;
  }

  isNative(): boolean {
    return this.#frame.file === undefined;
  }

  toString(): string {
    return describeFrame(this.#frame);
  }
}

const UNKNOWN = {
  getThis: undefined,
  getFunction: undefined,
  getEvalOrigin: undefined,
  getTypeName: null,
  getMethodName: null,
  getPromiseIndex: null,
  isEval: false,
  isConstructor: false,
  isAsync: false,
  isPromiseAll: false,
  isToplevel: true,
};
for (const [name, answer] of Object.entries(UNKNOWN)) {
  Object.defineProperty(CallSite.prototype, name, { value: (): unknown => answer, writable: true, configurable: true });
}
