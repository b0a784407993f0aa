import { encode } from "../kit/text.ts";
import { refusal } from "./failures.ts";

/** What one file of a snapshot counts as in memory. */
export const entryBytes = (path: string): number => 200 + 2 * path.length;

/** The folders above a relative path, from the top. */
export function foldersOf(path: string): string[] {
  const folders: string[] = [];
  for (let at = path.indexOf("/"); at >= 0; at = path.indexOf("/", at + 1)) folders.push(path.slice(0, at));
  return folders;
}

/** Names that Windows or macOS would take for `.git` are refused too, since a work tree may be downloaded. */
function isSafePath(path: string): boolean {
  const visible = path.replace(/[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g, "");
  return !/(^|\/)\.{0,2}(\/|$)/.test(path) && !/(^|[/\\])(\.git|git~1)[. ]*($|[/\\:])/i.test(visible);
}

export function checkPath(path: string): void {
  if (!isSafePath(path)) throw refusal(`invalid path '${path}'`, 128);
}

/** A path from the top, as seen from the folder `prefix`, which is empty or ends in a slash. */
export function relativePath(prefix: string, path: string): string {
  let [shared, ups] = [prefix, ""];
  for (; !path.startsWith(shared); ups += "../")
    shared = shared.slice(0, shared.lastIndexOf("/", shared.length - 2) + 1);
  return ups + path.slice(shared.length) || "./";
}

const NAMED_ESCAPES = '\x07a\bb\tt\nn\vv\ff\rr""\\\\';

/** In quotes, with C's escapes, if it has unusual characters. */
export function quotePath(path: string, escapesUnicode: boolean, quotesSpaces = false): string {
  const escaped = path.replace(escapesUnicode ? /[^ !#-[\]-~]/gu : /[^ !#-[\]-~\u0080-\uffff]/g, (character) => {
    const at = NAMED_ESCAPES.indexOf(character);
    if (at >= 0) return `\\${NAMED_ESCAPES[at + 1]}`;
    return Array.from(encode(character), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  });
  return escaped !== path || (quotesSpaces && path.includes(" ")) ? `"${escaped}"` : path;
}
