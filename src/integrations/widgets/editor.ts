import { indentLess, indentMore } from "@codemirror/commands";
import { indentUnit, StreamLanguage } from "@codemirror/language";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, ViewPlugin } from "@codemirror/view";
import type { Language } from "../../protocol/languages.ts";
import { watchTabUse } from "./dom.ts";
import { editorTheme } from "./editor-theme.ts";

/** A language that is not here is shown as plain text. */
const SYNTAXES: Partial<Record<Language, () => Promise<Extension>>> = {
  python: async () => [(await import("@codemirror/lang-python")).python(), indentUnit.of("    ")],
  bash: async () => StreamLanguage.define((await import("@codemirror/legacy-modes/mode/shell")).shell),
  javascript: async () => (await import("@codemirror/lang-javascript")).javascript(),
  typescript: async () => (await import("@codemirror/lang-javascript")).javascript({ typescript: true }),
};

export const syntaxOf = async (language: Language): Promise<Extension> => (await SYNTAXES[language]?.()) ?? [];

const tabUse = ViewPlugin.define(({ dom }) => ({ isInUse: watchTabUse(dom) }));
const whenInUse = (command: typeof indentMore) => (view: EditorView) =>
  view.plugin(tabUse)?.isInUse() === true && !view.state.readOnly && command(view);

/** What every editor has, beside its syntax and its set of features. */
export function editorBasics(label: string, onChange: (state: EditorState) => void): Extension {
  return [
    editorTheme,
    tabUse,
    keymap.of([{ key: "Tab", run: whenInUse(indentMore), shift: whenInUse(indentLess) }]),
    EditorState.tabSize.of(4),
    EditorView.contentAttributes.of({
      "aria-label": label,
      "aria-description": "Control Enter runs. Escape, then Tab, leaves the editor.",
      tabindex: "0",
    }),
    EditorView.updateListener.of(({ docChanged, state }) => docChanged && onChange(state)),
  ];
}

export function replaceText(view: EditorView, text: string): void {
  view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
}

export function selectLine(view: EditorView, number: number): void {
  const { doc } = view.state;
  const { from, to } = doc.line(Math.max(1, Math.min(number, doc.lines)));
  view.dispatch({ selection: { anchor: to, head: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
  view.focus();
}
