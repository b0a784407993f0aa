import { atOnce } from "../pacing.ts";
import { findSites } from "./cost-model.ts";
import { choosePrepaid, declareCopies, type Prepaid } from "./prepaid.ts";
import { BranchHints } from "./wasm/branch-hints.ts";
import { Instrumentation, refuseReservedExports } from "./wasm/instrumentation.ts";
import { Kind, ModuleSections, Section } from "./wasm/module.ts";
import { ModuleError } from "./wasm/reader.ts";
import { unsupportedFeature } from "./wasm/types.ts";
import { Writer } from "./wasm/writer.ts";

export interface MeterOptions {
  /** For our own engines, which never recurse for long without passing a loop. */
  readonly loopsOnly?: boolean;
  /** Exported functions of our own engines that are metered in some other way. */
  readonly exempt?: readonly string[];
  /** Exported interpreters whose main loop is. The loops inside it are metered as usual. */
  readonly interpreters?: readonly string[];
  /** For a library that is linked into an engine, and burns that engine's fuel. See `MeterImport`. */
  readonly isSideModule?: boolean;
}

type Bytes = Uint8Array<ArrayBuffer>;

/** The limit that the WebAssembly JavaScript interface sets for every engine. */
const LARGEST_BODY_BYTES = 7_654_321;
/** Metering can make code that is nothing but loops eight times larger. */
const LARGEST_CODE_MIB = 160;
/** Validating holds the thread, for a few milliseconds at this size. */
const MAX_VALIDATED_BYTES = 4 * 2 ** 20;
const BYTES_PER_TURN = 128 * 1024;

/** Yields every few milliseconds. The result is safe only if `bytes` are valid. */
function* rewrite(bytes: Bytes, options: MeterOptions): Generator<undefined, Bytes, void> {
  const module = new ModuleSections(bytes);
  if (module.imported(Kind.memory) + module.memories.length > 1) throw unsupportedFeature("multiple memories");
  refuseReservedExports(module);
  const firstFunction = module.imported(Kind.function);
  const indexesOf = (names: readonly string[] = []): number[] =>
    module.exports
      .filter(({ kind, name }) => kind === Kind.function && names.includes(name))
      .map(({ index }) => index - firstFunction);
  const [exempt, interpreters] = [indexesOf(options.exempt), indexesOf(options.interpreters)];
  const bodies = module.entries(Section.code, (reader) => reader.sized());
  const chargesEntry = !options.loopsOnly;
  // A side module is metered as a page loads, and its time goes in loops.
  const prepaid = chargesEntry && !options.isSideModule ? yield* choosePrepaid(bodies) : [];
  const copies = declareCopies(module, prepaid);
  // Our own engines are downloaded, and spend little of their time in small loops.
  const instrumentation = new Instrumentation(module, options.isSideModule ?? false, !options.loopsOnly);
  const firstOwnGlobal = options.isSideModule ? module.imported(Kind.global) : undefined;

  const section = new Writer(Math.ceil(module.sizeOf(Section.code) * 1.25));
  section.unsigned(bodies.length + prepaid.length + instrumentation.bodies.length);
  const code = new Writer();
  const hints = new BranchHints();
  let pauseAt = BYTES_PER_TURN;
  for (let place = 0; place < bodies.length + prepaid.length; place++) {
    const isCopy = place >= bodies.length;
    const index = isCopy ? (prepaid[place - bodies.length] as Prepaid).original : place;
    const body = bodies[index] as Uint8Array;
    code.length = 0;
    if (body.length <= LARGEST_BODY_BYTES) {
      const sparesDispatch = interpreters.includes(index);
      const survey = { chargesEntry: chargesEntry && !isCopy, sparesDispatch, firstOwnGlobal, copies };
      const sites = exempt.includes(index) ? [] : findSites(body, survey);
      hints.addUnlikely(
        firstFunction + place,
        instrumentation.write(code, body, module.parameterCounts[index] ?? 0, sites),
      );
    }
    if (Math.max(body.length, code.length) > LARGEST_BODY_BYTES) throw new ModuleError("a function is too large");
    if (section.length + code.length > LARGEST_CODE_MIB * 2 ** 20) {
      throw new ModuleError(`the module's code is over ${LARGEST_CODE_MIB} MiB once it is metered`);
    }
    section.sized(code.view());
    if (section.length < pauseAt) continue;
    pauseAt = section.length + BYTES_PER_TURN;
    yield;
  }
  for (const body of instrumentation.bodies) section.sized(body);
  module.set(Section.code, section.view());
  // A host may reserve all of a memory's maximum at once, which a phone refuses. Without one it reserves only what the
  // memory starts with. Growing asks the hook, and so still stops at the module's own maximum and at the run's limit.
  for (const { minimum } of module.memories)
    module.set(Section.memory, new Writer().bytes([1, 0]).unsigned(minimum).view());
  return module.toBytes(hints.toSection());
}

function refusal(error: unknown): unknown {
  if (!(error instanceof WebAssembly.CompileError)) return error;
  return new ModuleError(`the module is not valid: ${error.message.replace(/^WebAssembly\.\w+\(\): /, "")}`);
}

// Both of these check the original: an invalid module could name an index that metering then fills, and so reach its
// own fuel. They do so last, so that a feature we refuse is named by us whether or not this host knows it.

/** Rewrites a module so that it burns fuel as it works, and asks before it grows. See `meter-exports.ts`. */
export function meter(bytes: Bytes, options: MeterOptions = {}): Bytes {
  const metered = atOnce(rewrite(bytes, options));
  try {
    for (const module of [bytes, metered]) if (!WebAssembly.validate(module)) new WebAssembly.Module(module);
  } catch (error) {
    throw refusal(error);
  }
  return metered;
}

/** Meters and compiles a module without holding the thread: it yields between short steps, and as `compile` does. */
export function* compileMetered<Wait>(
  bytes: Bytes,
  compile: (bytes: Bytes) => Generator<Wait, WebAssembly.Module, void>,
  options: Pick<MeterOptions, "isSideModule"> = {},
): Generator<Wait | undefined, WebAssembly.Module, void> {
  const metered = yield* rewrite(bytes, options);
  try {
    // To validate is quicker, but only compiling says what is wrong.
    if (bytes.length > MAX_VALIDATED_BYTES || !WebAssembly.validate(bytes)) yield* compile(bytes);
    return yield* compile(metered);
  } catch (error) {
    throw refusal(error);
  }
}
