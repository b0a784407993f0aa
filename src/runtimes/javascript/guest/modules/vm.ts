import { invalidArgType, notProvided } from "../core/errors.ts";
import { natives } from "../core/natives.ts";
import { validateInteger, validateObject, validateString } from "../core/validate.ts";
import { evaluate } from "../loader/compile.ts";

type Scope = Record<PropertyKey, unknown>;

interface Options {
  readonly filename?: string;
  readonly timeout?: number;
  readonly lineOffset?: number;
  readonly parsingContext?: object;
  readonly codeGeneration?: { readonly strings?: boolean };
}

interface Context {
  readonly id: number;
  readonly global: Scope;
  /** The globals that the context was born with, which stay out of the user's object. */
  readonly builtIns: ReadonlySet<PropertyKey>;
}

const DEFAULT_FILENAME = "evalmachine.<anonymous>";
const contexts = new WeakMap<object, Context>();

const optionsOf = (given: Options | string = {}): Options => (typeof given === "string" ? { filename: given } : given);

function createContext(scope: object = {}, options?: Options): object {
  validateObject(scope, "contextObject");
  if (options?.codeGeneration?.strings === false) throw notProvided("vm's codeGeneration option");
  if (contexts.has(scope)) return scope;
  const id = natives.call("code.createContext") as number;
  const global = evaluate("globalThis", "sandglass:vm", { context: id }) as Scope;
  // A new context in V8 has a console that prints nothing.
  const silent = Object.fromEntries(Object.keys(console).map((name) => [name, (): void => {}]));
  Object.defineProperty(global, "console", { value: silent, writable: true, configurable: true });
  contexts.set(scope, { id, global, builtIns: new Set(Reflect.ownKeys(global)) });
  return scope;
}

function contextOf(scope: object): Context {
  const context = contexts.get(scope);
  if (!context) throw invalidArgType("contextifiedObject", "an vm.Context", scope);
  return context;
}

/** Makes each of the object's properties a global. */
function shareIn(scope: Scope, global: Scope): void {
  const names = new Set<PropertyKey>(Reflect.ownKeys(scope));
  // `in` leaves out what a program has added to Object.prototype.
  for (const name in scope) if (name in scope) names.add(name);
  for (const name of names) {
    const get = (): unknown => scope[name];
    const set = (value: unknown): void => void Reflect.set(scope, name, value);
    if (!Reflect.defineProperty(global, name, { get, set, enumerable: true, configurable: true }))
      Reflect.set(global, name, get());
  }
}

/** Moves the globals that a script has made to the object, and from then on forwards them too. */
function shareOut(scope: Scope, { global, builtIns }: Context): void {
  natives.call("unlockVariables", global);
  for (const name of Reflect.ownKeys(global)) {
    const descriptor = Object.getOwnPropertyDescriptor(global, name);
    if (descriptor && "value" in descriptor && !builtIns.has(name)) Reflect.set(scope, name, descriptor.value);
  }
  shareIn(scope, global);
}

function run(code: string, scope: object | undefined, options: Options, parameters?: string[]): unknown {
  const { filename = DEFAULT_FILENAME, timeout: timeoutMs, lineOffset = 0 } = options;
  if (timeoutMs !== undefined) validateInteger(timeoutMs, "options.timeout", 1, 2 ** 32 - 1);
  const source = "\n".repeat(Math.max(0, lineOffset)) + code;
  if (!scope) return evaluate(source, filename, { timeoutMs, parameters });
  const context = contextOf(scope);
  shareIn(scope as Scope, context.global);
  try {
    return evaluate(source, filename, { timeoutMs, parameters, context: context.id });
  } finally {
    shareOut(scope as Scope, context);
  }
}

class Script {
  readonly #code: string;
  readonly #options: Options;

  constructor(code: unknown, options?: Options | string) {
    this.#code = `${code}`;
    this.#options = optionsOf(options);
    evaluate(this.#code, this.#options.filename ?? DEFAULT_FILENAME, { kind: "check" });
  }

  runInThisContext(options?: Options): unknown {
    return run(this.#code, undefined, { ...this.#options, timeout: options?.timeout });
  }

  runInContext(scope: object, options?: Options): unknown {
    contextOf(scope);
    return run(this.#code, scope, { ...this.#options, timeout: options?.timeout });
  }

  runInNewContext(scope?: object, options?: Options): unknown {
    return this.runInContext(createContext(scope), options);
  }
}

export default {
  Script,
  createContext,
  createScript: (code: string, options?: Options): Script => new Script(code, options),
  isContext: (scope: object): boolean => contexts.has(scope),
  runInThisContext: (code: string, options?: Options): unknown =>
    new Script(code, options).runInThisContext(optionsOf(options)),
  runInContext: (code: string, scope: object, options?: Options): unknown =>
    new Script(code, options).runInContext(scope, optionsOf(options)),
  runInNewContext: (code: string, scope?: object, options?: Options): unknown =>
    new Script(code, options).runInNewContext(scope, optionsOf(options)),
  compileFunction(code: unknown, parameters: string[] = [], options: Options = {}): unknown {
    validateString(code, "code");
    return run(code, options.parsingContext, { filename: "<anonymous>", ...options }, parameters);
  },
  measureMemory(): never {
    throw notProvided("vm.measureMemory");
  },
};
