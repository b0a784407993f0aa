import { bracketMatching, indentOnInput } from "@codemirror/language";
import { EditorView, lineNumbers } from "@codemirror/view";
import { minimalSetup } from "codemirror";
import type { Language } from "../../protocol/languages.ts";
import { editorBasics, replaceText, selectLine, syntaxOf } from "../widgets/editor.ts";

export interface RichEditor {
  setText(text: string): void;
  selectLine(line: number): void;
  /** Puts the text area back. */
  remove(): void;
}

/** Loads the language, and gives the function that puts CodeMirror in a text area's place. */
export async function loadEditor(
  language: Language,
): Promise<(area: HTMLTextAreaElement, onChange: (text: string) => void) => RichEditor> {
  const syntax = await syntaxOf(language);
  return (area, onChange) => {
    const basics = editorBasics(area.ariaLabel ?? "", ({ doc }) => onChange(doc.toString()));
    const hasFocus = area.matches(":focus");
    const view = new EditorView({
      doc: area.value,
      selection: hasFocus ? { anchor: area.selectionStart, head: area.selectionEnd } : undefined,
      extensions: [basics, syntax, minimalSetup, lineNumbers(), bracketMatching(), indentOnInput()],
      root: area.getRootNode() as ShadowRoot,
    });
    area.replaceWith(view.dom);
    if (hasFocus) view.focus();
    return {
      setText: (text) => replaceText(view, text),
      selectLine: (line) => selectLine(view, line),
      remove(): void {
        view.dom.before(area);
        view.destroy();
      },
    };
  };
}
