import { parse } from "acorn";
import { simple } from "acorn-walk";
import { transformWithOxc } from "vite";

/** What each file's wrapper supplies, and what no program can change. */
const LEFT_ALONE = ["module", "exports", "require", "__natives", "arguments", "undefined", "NaN", "Infinity"];

/**
 * Turns each use of a global into a property of `__globals`, the library's own copy of them. So it goes on working
 * after a program, or a notebook's cell, has said `URL = "https://example.com"` or `Promise = MyPromise`.
 */
export async function withOwnGlobals(code: string): Promise<string> {
  const names = new Set<string>();
  simple(parse(code, { ecmaVersion: "latest" }), { Identifier: ({ name }) => void names.add(name) });
  for (const name of LEFT_ALONE) names.delete(name);
  // The compiler replaces a name only where no scope declares it.
  const define = Object.fromEntries([...names].map((name) => [name, `__globals.${name}`]));
  return (await transformWithOxc(code, "library.js", { define, sourceType: "script", sourcemap: false })).code;
}
