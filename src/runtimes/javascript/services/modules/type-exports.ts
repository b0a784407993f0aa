/** Gives the text of the TypeScript file that a specifier leads to from a path, with that file's own path. */
export type FollowImport = (specifier: string, from: string) => { path: string; text: string } | undefined;

const REEXPORT = /\bexport\s*(type\s*)?(?:\{([^{}]*)\}|\*)\s*from\s*["']([^"']+)["']/g;

/** `a`, `a as b` or `type a as b`, as [a, b]. */
function namesOf(entry: string): [local: string, exported: string] {
  const words = entry
    .trim()
    .replace(/^type\s+/, "")
    .split(/\s+as\s+/);
  return [words[0] ?? "", words.at(-1) ?? ""];
}

function isOnlyAType(name: string, specifier: string, from: string, follow: FollowImport, seen: Set<string>): boolean {
  const file = /^[\w$]+$/.test(name) ? follow(specifier, from) : undefined;
  if (!file || seen.has(`${name} ${file.path}`)) return false;
  seen.add(`${name} ${file.path}`);
  const declares = (keywords: string): boolean =>
    new RegExp(`\\b(${keywords})\\s+${name.replaceAll("$", "\\$")}(?![\\w$])`).test(file.text);
  if (declares("const|let|var|function\\*?|class|enum|namespace")) return false;
  if (declares("interface|type")) return true;
  return [...file.text.matchAll(REEXPORT)].some(([, isType, list, next = ""]) => {
    const local =
      list === undefined
        ? name
        : list
            .split(",")
            .map(namesOf)
            .find(([, exported]) => exported === name)?.[0];
    return (
      local !== undefined &&
      ((isType !== undefined && list !== undefined) || isOnlyAType(local, next, file.path, follow, seen))
    );
  });
}

/**
 * A compiler that sees one file cannot tell that `export { Shape } from "./shape"` names only a type, and the engine
 * would then find no such export. This blanks those names, keeping every position.
 */
export function withoutTypeExports(code: string, path: string, follow: FollowImport): string {
  return code.replace(REEXPORT, (statement, _isType, list: string | undefined, specifier: string) => {
    const blank = (entry: string): string =>
      isOnlyAType(namesOf(entry.replace(",", ""))[0], specifier, path, follow, new Set())
        ? entry.replace(/\S/g, " ")
        : entry;
    return list ? statement.replace(`{${list}}`, () => `{${list.replace(/[^,]+,?/g, blank)}}`) : statement;
  });
}
