import type { Natives } from "./core/natives.ts";

// The first guest code to run. It loads the rest of the library, so it can import nothing but types.

type Call = Natives["call"];
type LibraryFile = (
  module: { exports: unknown },
  exports: unknown,
  require: Natives["load"],
  natives: Natives,
  globals: object,
) => void;

const { Map: BuiltInMap, Set: BuiltInSet } = globalThis;
const PROMISE_STATES = ["pending", "fulfilled", "rejected"] as const;

function previewEntries(call: Call, iterator: object): ReturnType<Natives["previewEntries"]> {
  const source = call("iteratorSource", iterator);
  const [kind, passed] = call("iteratorState", iterator) as [0 | 1 | 2, number];
  const { prototype } = call("classOf", iterator) === "Map Iterator" ? BuiltInMap : BuiltInSet;
  const method = prototype[(["keys", "values", "entries"] as const)[kind]] as () => Iterable<unknown>;
  return { entries: source ? [...method.call(source)].slice(passed) : [], isKeyValue: kind === 2 };
}

export default function boot(call: Call): unknown {
  // First of all, since the library's classes have methods by these names.
  for (const name of ["dispose", "asyncDispose"]) {
    if (!(name in Symbol)) Object.defineProperty(Symbol, name, { value: Symbol.for(`nodejs.${name}`) });
  }
  const loaded = new Map<string, { exports: unknown }>();
  const bound = <Name extends keyof Natives>(name: Name): Natives[Name] => call.bind(undefined, name) as Natives[Name];
  const natives: Natives = {
    call,
    // Until `keepOriginals` fills it.
    globals: Object.create(globalThis),
    files: call("library.names") as string[],
    load(name: string): unknown {
      let module = loaded.get(name);
      if (module) return module.exports;
      module = { exports: {} };
      loaded.set(name, module);
      try {
        (call("library.compile", name) as LibraryFile)(module, module.exports, natives.load, natives, natives.globals);
      } catch (error) {
        loaded.delete(name);
        throw error;
      }
      return module.exports;
    },
    classOf: bound("classOf"),
    promiseState: (promise: Promise<unknown>) => PROMISE_STATES[call("promiseState", promise) as 0 | 1 | 2],
    promiseResult: bound("promiseResult"),
    proxyTarget: bound("proxyTarget"),
    proxyHandler: bound("proxyHandler"),
    previewEntries: (iterator: object) => previewEntries(call, iterator),
  };
  return (natives.load("main") as typeof import("./main.ts")).dispatch;
}
