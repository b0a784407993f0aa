import picomatch from "picomatch/posix.js";
import { childPath, dirname, resolvePath } from "../../../fs/paths.ts";
import { aliasesOf } from "../../../tsconfig-paths.ts";
import type { Inputs } from "./inputs.ts";
import { relativePath, urlOf } from "./paths.ts";
import { BuildError } from "./problem.ts";
import type { GlobSite } from "./transform.ts";
import { compilerOptionsFor } from "./tsconfig.ts";

interface GlobOptions {
  readonly eager?: boolean;
  readonly import?: string;
  readonly query?: unknown;
}

/** A pattern becomes a regular expression, whose time grows with the power of their number. */
const MAX_WILDCARDS = 4;

function filesUnder(inputs: Inputs, folder: string): string[] {
  return inputs.namesIn(folder).flatMap((name) => {
    const path = childPath(folder, name);
    if (name === "node_modules" || name.startsWith(".")) return [];
    if (inputs.kindOf(path) !== "directory") return [path];
    // A link to a folder may lead in a circle.
    return inputs.realpath(path) === childPath(inputs.realpath(folder), name) ? filesUnder(inputs, path) : [];
  });
}

function matchesOf(inputs: Inputs, root: string, file: string, pattern: string): string[] {
  if ((pattern.match(/\*+/g) ?? []).length > MAX_WILDCARDS || /[+*!@?]\(|\)[+*]/.test(pattern))
    throw new BuildError(
      `The pattern ${pattern} is too intricate: use at most ${MAX_WILDCARDS} wildcards, and no extglobs.`,
    );
  const { base, glob } = picomatch.scan(pattern);
  const start = /^[./*]/.test(pattern) ? undefined : aliasesOf(compilerOptionsFor(inputs, file), `${base}/`)[0];
  const folder = start ?? (/^[/*]/.test(pattern) ? resolvePath(root, `./${base}`) : resolvePath(dirname(file), base));
  if (!glob) return inputs.kindOf(folder) === "file" ? [folder] : [];
  const matches = picomatch(glob);
  return filesUnder(inputs, folder).filter((path) => matches(relativePath(folder, path)));
}

/** Puts an object of imports in place of each `import.meta.glob`. */
export function expandGlobs(
  inputs: Inputs,
  root: string,
  file: string,
  code: string,
  globs: readonly GlobSite[],
): string {
  let header = "";
  let count = 0;
  let expanded = code;
  for (const { start, end, values } of globs.toSorted((one, other) => other.start - one.start)) {
    const patterns = [values[0]].flat() as string[];
    const { eager, import: name, query = "", ...unknown } = (values[1] ?? {}) as GlobOptions;
    if (patterns.some((pattern) => typeof pattern !== "string") || typeof query !== "string" || Object.keys(unknown)[0])
      throw new BuildError("import.meta.glob takes literal patterns, and the options eager, import and query.");
    const paths = new Set<string>();
    for (const pattern of patterns.filter((each) => !each.startsWith("!")))
      for (const path of matchesOf(inputs, root, file, pattern)) paths.add(path);
    for (const pattern of patterns.filter((each) => each.startsWith("!")))
      for (const path of matchesOf(inputs, root, file, pattern.slice(1))) paths.delete(path);
    paths.delete(file);
    const entries = [...paths].sort().map((path) => {
      const relative = relativePath(dirname(file), path).replace(/^(?!\.\.\/)/, "./");
      const key = JSON.stringify(patterns[0]?.startsWith(".") ? relative : decodeURIComponent(urlOf(root, path)));
      const specifier = JSON.stringify(relative + query.replace(/^(?=[^?])/, "?"));
      const pick = name && name !== "*" ? `[${JSON.stringify(name)}]` : "";
      if (!eager) return `${key}: () => import(${specifier}).then((module) => module${pick})`;
      header += `import * as __glob${count} from ${specifier};`;
      return `${key}: __glob${count++}${pick}`;
    });
    const lines = code.slice(start, end).replace(/[^\n]/g, "");
    expanded = `${expanded.slice(0, start)}Object.assign({${entries.join(", ")}}${lines})${expanded.slice(end)}`;
  }
  return header + expanded;
}
