import validRange from "semver/ranges/valid.js";
import { resolvePath } from "../../fs/paths.ts";
import { Failure } from "../kit/messages.ts";
import { parseUrl } from "../packages/downloads.ts";
import { isPackageName } from "./manifest.ts";

/** Where a dependency comes from. For an alias, `name` is the real one. */
export type Spec =
  | { readonly kind: "range" | "tag"; readonly name: string; readonly wanted: string }
  | { readonly kind: "tarball" | "folder"; readonly path: string }
  | { readonly kind: "url"; readonly url: URL };

const MAX_SPEC_LENGTH = 1024;
const TARBALL = /\.(tgz|tar\.gz|tar)$/i;

/** Splits a word of the command line, such as `@scope/name@^1`. A path or URL has no name. */
export function splitArgument(word: string): [name: string | undefined, spec: string] {
  const at = word.indexOf("@", 1);
  const name = at < 0 ? word : word.slice(0, at);
  if (!isPackageName(name) || (at < 0 && TARBALL.test(word))) return [undefined, word];
  return [name, at < 0 ? "" : word.slice(at + 1)];
}

function registrySpec(name: string, text: string): Spec | undefined {
  const wanted = text.trim() || "*";
  if (validRange(wanted, { loose: true }) !== null) return { kind: "range", name, wanted };
  return encodeURIComponent(wanted.toWellFormed()) === wanted ? { kind: "tag", name, wanted } : undefined;
}

/** A path is taken from `folder`. */
export function parseSpec(name: string, text: string, folder: string): Spec {
  if (text.length > MAX_SPEC_LENGTH) throw new Failure(`the version of ${name} is too long`);
  if (/^https?:/i.test(text) && !/\.git(#|$)/.test(text)) {
    const url = parseUrl(text);
    if (url.username || url.password) throw new Failure("a dependency's URL may not hold credentials: use .npmrc");
    return { kind: "url", url };
  }
  if (/^(file:|\.\.?(\/|$)|\/)/.test(text) || (TARBALL.test(text) && !text.includes(":")))
    return { kind: TARBALL.test(text) ? "tarball" : "folder", path: resolvePath(folder, text.replace(/^file:/, "")) };
  const [real, wanted] = text.startsWith("npm:") ? splitArgument(text.slice("npm:".length)) : [name, text];
  const spec = real ? registrySpec(real, wanted) : undefined;
  if (spec) return spec;
  throw new Failure(
    `cannot install ${name && `${name}@`}${text}: only versions, ranges, tags, aliases, tarballs and folders are supported`,
  );
}
