import { counted } from "../../src/integrations/widgets/describe.ts";
import { h } from "../../src/integrations/widgets/dom.ts";
import { textBlock } from "./controls.ts";

const MAX_LINES = 2000;
const LONGEST_LINE = 500;
const GIT_HEADING = /^diff --git a\/(.+) b\/\1$/;
const GIT_DETAIL = /^(index|---|\+\+\+) /;
const KINDS: Readonly<Record<string, string>> = { "+": "added", "-": "removed", "@": "muted", "\\": "muted" };

/** A unified diff, in colour. */
export function diffBlock(patch: string): HTMLElement {
  const lines = patch.trimEnd().split("\n");
  const isGit = patch.startsWith("diff ");
  let isInHunk = false;
  const rows = lines.slice(0, MAX_LINES).map((line) => {
    const isFile = line.startsWith("diff ");
    isInHunk = !isFile && (isInHunk || line.startsWith("@@"));
    if (isGit && !isInHunk && GIT_DETAIL.test(line)) return false;
    const kind = isFile ? "file" : isInHunk ? KINDS[line.charAt(0)] : "muted";
    const text = line.slice(0, LONGEST_LINE);
    return h("span", { class: kind }, `${text.replace(GIT_HEADING, "$1")}\n`);
  });
  const rest = lines.length - MAX_LINES;
  const block = textBlock(...rows, rest > 0 && h("span", { class: "muted" }, `and ${counted(rest, "more line")}`));
  block.className = "diff";
  return block;
}
