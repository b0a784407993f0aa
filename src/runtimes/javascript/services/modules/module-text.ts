// Small questions about a module's text that need no parser. Each errs on the side that costs time, not correctness.

const IDENTIFIER = /[\p{ID_Start}_$][\p{ID_Continue}$]*/gu;
/** With no namespace, comment or quoted name in it. */
const PLAIN_CLAUSE = /^(import|export)\s*([\w$]+\s*,?\s*)?(\{[^{}/'"\\]*\}\s*)?from$/;
const COMMONJS_NAMES = ["require", "module", "exports", "__filename", "__dirname"];

/** An `import` or `export` statement at the start of a line. */
export const hasModuleSyntax = (source: string): boolean => /^[ \t]*(import[\s{*"']|export[\s{*])/m.test(source);

/** The words in each `import { … } from specifier`. Nothing if the module may want all of the exports. */
export function importedNames(source: string, specifier: string): string[] | undefined {
  if (/\bimport\s*\(/.test(source)) return undefined;
  const names = new Set<string>();
  let isFound = false;
  for (const quote of `'"`) {
    const quoted = `${quote}${specifier}${quote}`;
    for (let at = source.indexOf(quoted); at >= 0; at = source.indexOf(quoted, at + 1)) {
      const before = source.slice(Math.max(0, at - 4000), at).trimEnd();
      const start = [...before.matchAll(/\b(import|export)\b/g)].at(-1)?.index;
      const clause = before.slice(start ?? 0);
      if (start === undefined || !PLAIN_CLAUSE.test(clause)) return undefined;
      isFound = true;
      for (const [name] of (/\{.*\}/s.exec(clause)?.[0] ?? "").matchAll(IDENTIFIER)) names.add(name);
    }
  }
  return isFound ? [...names].sort() : undefined;
}

/** Node 20 still takes `assert` where the standard, and the engine, say `with`. */
export function withImportAttributes(source: string): string {
  return source.replace(/(\bfrom\s*["'][^"'\n]+\.json["'][ \t]*)assert(?=\s*\{)/g, "$1with  ");
}

/** TypeScript is mostly run as CommonJS, so a file may use `require` beside `import`. Imports are hoisted. */
export function withCommonJsScope(source: string): string {
  const isDeclared = (name: string): boolean =>
    new RegExp(
      `\\b(const|let|var|function|class|import|as)\\s+${name}\\b|[{,]\\s*${name}\\s*(,[^;=]{0,200})?\\}\\s*(=|from\\b)`,
    ).test(source);
  const names = COMMONJS_NAMES.filter((name) => source.includes(name) && !isDeclared(name));
  return names.length > 0 ? `${source}\n;import { ${names.join(", ")} } from "sandglass:commonjs";` : source;
}
