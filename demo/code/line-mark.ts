import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

const setMark = StateEffect.define<DecorationSet>();

/** The line that a stepped program is at. An edit takes it away. */
export const lineMark: StateField<DecorationSet> = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(mark, { effects, docChanged }) {
    for (const effect of effects) if (effect.is(setMark)) return effect.value;
    return docChanged ? Decoration.none : mark;
  },
  provide: (field) => EditorView.decorations.from(field),
});

export function markLine(view: EditorView, line: number | undefined): void {
  const { doc } = view.state;
  if (line === undefined || line < 1 || line > doc.lines) {
    view.dispatch({ effects: setMark.of(Decoration.none) });
    return;
  }
  const { from } = doc.line(line);
  const mark = Decoration.set(Decoration.line({ class: "step-line" }).range(from));
  view.dispatch({ effects: [setMark.of(mark), EditorView.scrollIntoView(from, { yMargin: 40 })] });
}
