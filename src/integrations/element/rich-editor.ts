import { bracketMatching, indentOnInput } from "@codemirror/language";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { Decoration, EditorView, lineNumbers } from "@codemirror/view";
import { minimalSetup } from "codemirror";
import type { Language } from "../../protocol/languages.ts";
import { color, tint } from "../widgets/colors.ts";
import { editorBasics, replaceText, selectLine, syntaxOf } from "../widgets/editor.ts";

/** A line to draw the eye to: where an error was raised, or where a stepped program is. */
export interface Mark {
  readonly line: number;
  readonly kind: "error" | "step";
}

const lineStyle = (name: "error" | "accent"): Record<string, string> => ({
  backgroundColor: tint(name, 12),
  boxShadow: `inset 3px 0 ${color(name)}`,
});
const theme = EditorView.theme({
  ".error-line": lineStyle("error"),
  ".step-line": lineStyle("accent"),
  // On a phone a long line would hide its end. It wraps instead, to well inside any usual indentation.
  "@media (max-width: 600px)": {
    ".cm-scroller .cm-content": { whiteSpace: "break-spaces", overflowWrap: "anywhere", flexShrink: "1" },
    ".cm-content .cm-line": { padding: "0 6px 0 calc(6px + 6ch)", textIndent: "-6ch" },
    ".cm-gutters .cm-lineNumbers .cm-gutterElement": { minWidth: "28px", padding: "0 4px 0 6px" },
  },
});

function decorationOf({ doc }: EditorState, mark: Mark | undefined): Extension {
  if (!mark) return [];
  const { from } = doc.line(Math.max(1, Math.min(mark.line, doc.lines)));
  return EditorView.decorations.of(Decoration.set(Decoration.line({ class: `${mark.kind}-line` }).range(from)));
}

/** Only within the editor: the page must not move under a reader who is pressing a button. */
function scrollWithin(view: EditorView, line: number): void {
  const { scrollDOM, state } = view;
  const { top, height } = view.lineBlockAt(state.doc.line(Math.max(1, Math.min(line, state.doc.lines))).from);
  const isInSight = top >= scrollDOM.scrollTop && top + 2 * height <= scrollDOM.scrollTop + scrollDOM.clientHeight;
  if (!isInSight) scrollDOM.scrollTop = top - scrollDOM.clientHeight / 2;
}

export interface RichEditor {
  /** Takes the text area's `readOnly` again, and this mark. */
  update(mark: Mark | undefined): void;
  setText(text: string): void;
  selectLine(line: number): void;
  /** Puts the text area back. */
  remove(): void;
}

/** Loads the language, and gives the function that puts CodeMirror in a text area's place. */
export async function loadEditor(
  language: Language | "text",
): Promise<(area: HTMLTextAreaElement, onChange: (text: string) => void) => RichEditor> {
  const syntax = language === "text" ? [] : await syntaxOf(language);
  return (area, onChange) => {
    const basics = editorBasics(area.ariaLabel ?? "", ({ doc }) => onChange(doc.toString()));
    const hasFocus = area.matches(":focus");
    const changing = new Compartment();
    // A mark is for the text that was run, and goes with the first edit.
    const unmark = EditorState.transactionExtender.of(({ docChanged }) =>
      docChanged ? { effects: changing.reconfigure(EditorState.readOnly.of(area.readOnly)) } : null,
    );
    const view = new EditorView({
      doc: area.value,
      selection: hasFocus ? { anchor: area.selectionStart, head: area.selectionEnd } : undefined,
      extensions: [
        basics,
        syntax,
        minimalSetup,
        lineNumbers(),
        bracketMatching(),
        indentOnInput(),
        theme,
        unmark,
        changing.of([]),
      ],
      root: area.getRootNode() as ShadowRoot,
    });
    area.replaceWith(view.dom);
    if (hasFocus) view.focus();
    return {
      update(mark): void {
        const effects = changing.reconfigure([EditorState.readOnly.of(area.readOnly), decorationOf(view.state, mark)]);
        view.dispatch({ effects });
        if (mark) scrollWithin(view, mark.line);
      },
      setText: (text) => replaceText(view, text),
      selectLine: (line) => selectLine(view, line),
      remove(): void {
        view.dom.before(area);
        view.destroy();
      },
    };
  };
}
