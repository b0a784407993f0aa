import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { color, tint } from "./colors.ts";

const highlighting = HighlightStyle.define([
  { tag: [tags.keyword, tags.tagName], color: color("keyword") },
  { tag: [tags.string, tags.regexp, tags.attributeValue], color: color("string") },
  { tag: [tags.number, tags.bool, tags.null, tags.atom, tags.typeName, tags.className], color: color("number") },
  {
    tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.standard(tags.variableName)],
    color: color("function"),
  },
  { tag: [tags.comment, tags.meta], color: color("muted") },
]);

const surface = { backgroundColor: color("background"), color: color("text") };
const border = `1px solid ${color("border")}`;

export const editorTheme: Extension = [
  syntaxHighlighting(highlighting),
  EditorView.theme({
    "&": surface,
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "inherit", lineHeight: "1.6" },
    ".cm-content": { padding: "12px 0", caretColor: color("text") },
    ".cm-line": { padding: "0 16px 0 6px" },
    ".cm-cursor, .cm-dropCursor": { borderLeft: `2px solid ${color("accent")}` },
    ".cm-gutters": { ...surface, color: color("muted"), border: "none" },
    ".cm-lineNumbers .cm-gutterElement": { minWidth: "40px", padding: "0 8px 0 12px" },
    ".cm-activeLine, .cm-activeLineGutter": { backgroundColor: "transparent" },
    "&.cm-focused .cm-activeLine": { backgroundColor: tint("text", 4) },
    "&.cm-focused .cm-activeLineGutter": { color: color("text") },
    ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": {
      backgroundColor: tint("function", 22),
    },
    "&.cm-focused .cm-matchingBracket, .cm-selectionMatch, .cm-searchMatch": { backgroundColor: tint("accent", 18) },
    ".cm-tooltip, .cm-panels": { ...surface, border },
    ".cm-tooltip-autocomplete ul li[aria-selected]": { backgroundColor: tint("accent", 18), color: color("text") },
    ".cm-button, .cm-textfield, .cm-foldPlaceholder": { ...surface, backgroundImage: "none", border },
  }),
];
