// What V8's built-ins have and the engine's lack.

import { notProvided } from "./errors.ts";
import { natives } from "./natives.ts";

/** `RegExp.$1` and its kin, with their short forms. */
const LAST_MATCH_NAMES = "input $_,lastMatch $&,lastParen $+,leftContext $`,rightContext $',$1,$2,$3,$4,$5,$6,$7,$8,$9";
const LAST_GROUP = -1;

/** See engine/patches/last-match.wat. */
function lastMatch(name: string): string {
  const input = (natives.call("lastMatchInput") || "") as string;
  const group = name === "lastParen" ? LAST_GROUP : Number(name[1]) || 0;
  const [start, end] = (natives.call("lastMatchRange", group) ?? [0, 0]) as number[];
  if (name === "input") return input;
  if (name === "leftContext") return input.slice(0, start);
  return name === "rightContext" ? input.slice(end) : input.slice(start, end);
}

/** The engine's own getter of `caller` and `arguments`. It throws for a strict function, and gives undefined. */
const refuseStrict = Object.getOwnPropertyDescriptor(Function.prototype, "caller")?.get as () => void;

function getCaller(this: unknown): unknown {
  refuseStrict.call(this);
  const caller = natives.call("callerOf", this);
  try {
    refuseStrict.call(caller);
    return caller;
  } catch {
    // A strict caller is never revealed, and that covers the library.
    return null;
  }
}

function getArguments(this: unknown): null {
  refuseStrict.call(this);
  if (natives.call("callerOf", this) === undefined) return null;
  throw notProvided("The `arguments` property of a function");
}

export function alignBuiltIns({ RegExp: regExp, Function: func }: typeof globalThis): void {
  for (const forms of LAST_MATCH_NAMES.split(",")) {
    const names = forms.split(" ");
    const accessor = { get: lastMatch.bind(undefined, names[0] as string), set(): void {}, configurable: true };
    for (const name of names) Object.defineProperty(regExp, name, accessor);
  }
  Object.defineProperties(func.prototype, { caller: { get: getCaller }, arguments: { get: getArguments } });
  Reflect.deleteProperty(globalThis, "InternalError");
}
