import { notProvided } from "../core/errors.ts";
import { loadBuiltin } from "../core/lazy.ts";
import { natives } from "../core/natives.ts";

const PREFIX = "node:";
const PROVIDED = new Set(
  natives.files.filter((name) => name.startsWith(PREFIX)).map((name) => name.slice(PREFIX.length)),
);

/** They can be imported, since programs and packages often do so without using them. Any use fails, and says why. */
const MISSING = new Set(
  `cluster dgram dns dns/promises domain http2 inspector
   inspector/promises punycode repl sea sqlite tls trace_events v8 wasi worker_threads`.split(/\s+/),
);
const NEEDS_PREFIX = /^(test|sea|sqlite)\b/;

export const builtinModules: readonly string[] = [...PROVIDED, ...MISSING]
  .filter((name) => !NEEDS_PREFIX.test(name))
  .sort();

/** The built-in module that a specifier names, without its prefix. */
export function builtinName(specifier: string): string | undefined {
  const hasPrefix = specifier.startsWith(PREFIX);
  const name = hasPrefix ? specifier.slice(PREFIX.length) : specifier;
  return (PROVIDED.has(name) || MISSING.has(name)) && (hasPrefix || !NEEDS_PREFIX.test(name)) ? name : undefined;
}

export const isProvided = (name: string): boolean => PROVIDED.has(name);

/** Stands for a missing module or any member of one. It can be named, extended and passed on, but not called. */
function standIn(path: string): unknown {
  const refuse = (): never => {
    throw notProvided(path);
  };
  const members = new Map<string, unknown>();
  // biome-ignore lint/complexity/useArrowFunction: it must be a constructor for `new` to reach the trap.
  return new Proxy(function () {}, {
    apply: refuse,
    construct: refuse,
    get(target: object, key: string | symbol): unknown {
      if (key === Symbol.toPrimitive || key === Symbol.iterator) return refuse;
      if (typeof key === "symbol" || key in target || key === "then" || key === "__esModule")
        return Reflect.get(target, key);
      if (!members.has(key)) members.set(key, standIn(`${path}.${key}`));
      return members.get(key);
    },
  });
}

const standIns = new Map<string, unknown>();

export function requireBuiltin(name: string): unknown {
  if (PROVIDED.has(name)) return loadBuiltin(name);
  if (!standIns.has(name)) standIns.set(name, standIn(name));
  return standIns.get(name);
}
