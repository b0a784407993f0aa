import { natives } from "./natives.ts";

// A program may replace a global or change a built-in, and the library must go on working.
// For globals it has its own copy. For the rest, see engine/patches/original-built-ins.wat.

/**
 * The constructors and namespaces that the library relies on. The errors are left out, since programs mean it to see
 * what they set there, such as `Error.stackTraceLimit`.
 */
const RELIED_ON =
  /^(Object|Function|Array(Buffer)?|\w+\d+\w*Array|DataView|String|Number|Boolean|BigInt|Symbol|RegExp|Date|Promise|(Weak)?(Map|Set)|WeakRef|Iterator|Math|JSON|Reflect)$/;

type Call = (action: (...values: never[]) => unknown, first: unknown, second: unknown) => unknown;
let hasAnyChanged = false;
let programsCall: Call | undefined;

/** Calls a native function so that it sees the program's changes to built-ins. Code that is compiled now counts as the program's. */
export const callAsProgram: Call = (action, first, second) => {
  if (!hasAnyChanged) return action(first as never, second as never);
  programsCall ??= new Function("action", "first", "second", "return action(first, second)") as Call;
  return programsCall(action, first, second);
};

/** An object with the same prototype and properties. The host asks for this just before a built-in first changes. */
export function copyBuiltIn(builtIn: object): object {
  hasAnyChanged = true;
  return Object.create(Object.getPrototypeOf(builtIn), Object.getOwnPropertyDescriptors(builtIn));
}

/** The last step of the boot. */
export function keepOriginals(): void {
  const { getPrototypeOf } = Object;
  const { globals } = natives;
  const descriptors = Object.getOwnPropertyDescriptors(globalThis);
  Object.setPrototypeOf(Object.defineProperties(globals, descriptors), null);

  const named = Object.keys(descriptors).filter((name) => RELIED_ON.test(name));
  const constructors = [
    ...named.map((name) => descriptors[name]?.value),
    getPrototypeOf(Uint8Array),
    getPrototypeOf(function* () {}),
    getPrototypeOf(async function* () {}),
  ];
  const iterables = [[], "", new Map(), new Set()];
  const prototypes = [
    ...constructors.flatMap((builtIn) => (builtIn.prototype ? [builtIn.prototype] : [])),
    ...iterables.map((iterable) => getPrototypeOf(iterable[Symbol.iterator]())),
    getPrototypeOf("".matchAll(/(?:)/g)),
  ];
  natives.call("numberBuiltIns", [...constructors, ...prototypes]);
}
