import { INTROSPECTION } from "./introspection.ts";
import type { Library } from "./library.ts";
import type { Realm } from "./realm.ts";
import { EXCEPTION, type Value } from "./value.ts";
import { ValueReader } from "./value-reader.ts";

/** The calls that need no process, by the guest's `natives.call`. Nothing if `name` is not one of them. */
export function callEngine(realm: Realm, library: Library, name: string, argument: Value): Value | undefined {
  if (name === "library.names") return realm.import([...library.keys()]);
  if (name !== "library.compile") return INTROSPECTION.get(name)?.(realm, argument);
  const file = String(new ValueReader(realm.heap, realm.runtime, 1024).read(argument));
  const bytecode = library.get(file);
  if (!bytecode?.length) throw new Error(`The guest library has no file ${file}`);
  const compiled = realm.decode([bytecode], "readBytecode");
  return compiled === EXCEPTION ? compiled : realm.machine.exports.evaluateFunction(realm.context, compiled);
}
