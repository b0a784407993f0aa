import { asBuffer, asBytes } from "../core/bytes.ts";
import { invalidArgType, missing, notProvided } from "../core/errors.ts";
import { validateFunction, validateInteger, validateObject, validateString } from "../core/validate.ts";
import { evaluate } from "../loader/compile.ts";
import { validateArray, validateBoolean, validateOneOf } from "../util/validate.ts";
import { createRealm, forwardGlobal } from "../vm/context.ts";

type Options = Readonly<Record<string, unknown>>;

interface Source {
  readonly code: string;
  readonly filename: string;
  readonly parameters?: readonly string[];
}

const DEFAULT_FILENAME = "evalmachine.<anonymous>";
const DONT_CONTEXTIFY = Symbol("vm_context_no_contextify");
const USE_MAIN_CONTEXT_DEFAULT_LOADER = Symbol("vm_dynamic_import_main_context_default");
/** The engine's number for each context, by its object. */
const contexts = new WeakMap<object, number>();

function optionsOf(given: unknown = {}): Options {
  if (typeof given === "string") return { filename: given };
  validateObject(given, "options");
  return given as Options;
}

function isContext(scope: unknown): boolean {
  if (!Array.isArray(scope)) validateObject(scope, "object");
  return contexts.has(scope as object);
}

function checkContextOptions(options: Options, prefix = ""): void {
  const named = (name: string): string => (prefix ? prefix + name[0]?.toUpperCase() + name.slice(1) : name);
  for (const name of ["name", "origin"].map(named)) {
    if (options[name] !== undefined) validateString(options[name], `options.${name}`);
  }
  const generation = named("codeGeneration");
  const { [generation]: allowed = {}, microtaskMode } = options;
  validateObject(allowed, `options.${generation}`);
  const { strings = true, wasm = true } = allowed as Options;
  validateBoolean(strings, `options.${generation}.strings`);
  validateBoolean(wasm, `options.${generation}.wasm`);
  validateOneOf(microtaskMode, "options.microtaskMode", ["afterEvaluate", undefined]);
  if (!strings) throw notProvided("vm's codeGeneration option");
  if (microtaskMode) throw notProvided("vm's microtaskMode option");
}

function createContext(scope: unknown = {}, options: unknown = {}): object {
  if (scope !== DONT_CONTEXTIFY && isContext(scope)) return scope as object;
  validateObject(options, "options");
  checkContextOptions(options as Options);
  const { id, global } = createRealm();
  if (scope !== DONT_CONTEXTIFY) forwardGlobal(global, scope as Record<string, unknown>);
  const handle = scope === DONT_CONTEXTIFY ? global : (scope as object);
  contexts.set(handle, id);
  return handle;
}

function newContext(scope: unknown, options: unknown): object {
  checkContextOptions(optionsOf(options), "context");
  return createContext(scope);
}

function contextOf(scope: unknown): number {
  if (!isContext(scope)) throw invalidArgType("contextifiedObject", "an vm.Context", scope);
  return contexts.get(scope as object) as number;
}

function sourceOf(code: string, options: Options, defaultName = DEFAULT_FILENAME): Source {
  const { filename = defaultName, lineOffset = 0, columnOffset = 0, cachedData, produceCachedData = false } = options;
  validateString(filename, "options.filename");
  validateInteger(lineOffset, "options.lineOffset", -(2 ** 31), 2 ** 31 - 1);
  validateInteger(columnOffset, "options.columnOffset", -(2 ** 31), 2 ** 31 - 1);
  if (cachedData !== undefined && !ArrayBuffer.isView(cachedData))
    throw invalidArgType("options.cachedData", "an instance of Buffer, TypedArray, or DataView", cachedData);
  validateBoolean(produceCachedData, "options.produceCachedData");
  const { importModuleDynamically: importer } = options;
  if (importer !== undefined && importer !== USE_MAIN_CONTEXT_DEFAULT_LOADER)
    validateFunction(importer, "options.importModuleDynamically");
  const padding = "\n".repeat(Math.max(0, lineOffset)) + " ".repeat(Math.max(0, columnOffset));
  return { code: padding + code.replace(/^#!/, "//"), filename: filename || "<anonymous>" };
}

function run({ code, filename, parameters }: Source, context: number | undefined, options: unknown = {}): unknown {
  validateObject(options, "options");
  const { timeout: timeoutMs, displayErrors = true, breakOnSigint = false } = options as Options;
  if (timeoutMs !== undefined) validateInteger(timeoutMs, "options.timeout", 1, 2 ** 32 - 1);
  validateBoolean(displayErrors, "options.displayErrors");
  validateBoolean(breakOnSigint, "options.breakOnSigint");
  return evaluate(code, filename, { timeoutMs, parameters, context });
}

/** Bytecode from a program could break the engine, so a cache holds none. As V8's does, it fits code of its length. */
const cacheOf = (code: string): Buffer => asBuffer(new Uint8Array(Float64Array.of(code.length).buffer));

function cacheFields(code: string, { cachedData, produceCachedData }: Options): object {
  if (cachedData) return { cachedDataRejected: !cacheOf(code).equals(asBytes(cachedData as ArrayBufferView)) };
  return produceCachedData ? { cachedData: cacheOf(code), cachedDataProduced: true } : {};
}

class Script {
  readonly #source: Source;
  sourceMapURL: string | undefined;

  constructor(code: unknown, given?: unknown) {
    const options = optionsOf(given);
    this.#source = sourceOf(`${code}`, options);
    const { code: text, filename } = this.#source;
    evaluate(text, filename, { kind: "check" });
    this.sourceMapURL = /^\/\/[#@] sourceMappingURL=(\S+)/.exec(text.slice(text.lastIndexOf("//# ")))?.[1];
    Object.assign(this, cacheFields(text, options));
  }

  createCachedData(): Buffer {
    return cacheOf(this.#source.code);
  }

  runInThisContext(options?: unknown): unknown {
    return run(this.#source, undefined, options);
  }

  runInContext(scope: unknown, options?: unknown): unknown {
    return run(this.#source, contextOf(scope), options);
  }

  runInNewContext(scope?: unknown, options?: unknown): unknown {
    return this.runInContext(newContext(scope, options), options);
  }
}

function runCode(code: unknown, context: number | undefined, given: unknown): unknown {
  const options = optionsOf(given);
  return run(sourceOf(`${code}`, options), context, options);
}

function compileFunction(code: unknown, parameters: unknown = [], given: unknown = {}): unknown {
  validateString(code, "code");
  validateArray(parameters, "params");
  for (const [index, name] of parameters.entries()) validateString(name, `params[${index}]`);
  validateObject(given, "options");
  const { parsingContext, contextExtensions = [] } = given as Options;
  const source = sourceOf(code, given as Options, "");
  if (parsingContext !== undefined && !contexts.has(parsingContext as object))
    throw invalidArgType("options.parsingContext", "an instance of Context", parsingContext);
  validateArray(contextExtensions, "options.contextExtensions");
  for (const [index, scope] of contextExtensions.entries())
    validateObject(scope, `options.contextExtensions[${index}]`);
  const context = contexts.get(parsingContext as object);
  const scopes = contextExtensions.map((_scope, index) => `with (this[${index}]) `).join("");
  const wrapper = `${scopes}return function (${parameters.join(", ")}) {${source.code}\n}`;
  const compiled = scopes
    ? Reflect.apply(run({ ...source, code: wrapper, parameters: [] }, context) as () => object, contextExtensions, [])
    : run({ ...source, parameters: parameters as string[] }, context);
  return Object.assign(compiled as object, cacheFields(source.code, given as Options));
}

export default {
  Script,
  createContext,
  createScript: (code: unknown, options?: unknown): Script => new Script(code, options),
  runInContext: (code: unknown, scope: unknown, options?: unknown): unknown => runCode(code, contextOf(scope), options),
  runInNewContext: (code: unknown, scope?: unknown, options?: unknown): unknown =>
    runCode(code, contextOf(newContext(scope, options)), options),
  runInThisContext: (code: unknown, options?: unknown): unknown => runCode(code, undefined, options),
  isContext,
  compileFunction,
  measureMemory: missing("vm.measureMemory"),
  constants: Object.freeze({ __proto__: null, USE_MAIN_CONTEXT_DEFAULT_LOADER, DONT_CONTEXTIFY }),
};
