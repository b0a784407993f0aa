import { color, tint } from "../widgets/colors.ts";

const border = `1px solid ${color("border")}`;

const CSS = `
:host { display: block; margin-block: 1em; }
:host([hidden]), [hidden] { display: none !important; }
* { box-sizing: border-box; }
:focus-visible { outline: 2px solid ${color("accent")}; outline-offset: 2px; }
[part=frame], [part=mistake] {
  overflow: hidden; border: ${border}; border-radius: var(--sandglass-radius, 10px);
  background: ${color("background")}; color: ${color("text")};
  font: var(--sandglass-font-size, 14px) / 1.5 var(--sandglass-font, system-ui, sans-serif);
  text-align: left; direction: ltr; white-space: normal;
}
[part=frame]:has([part=editor]:focus-within) { border-color: ${color("accent")}; }
[part=mistake] { padding: 12px 16px; border-color: ${color("error")}; color: ${color("error")}; }
[part=editor], pre, summary {
  font: 1em / 1.6 var(--sandglass-code-font, ui-monospace, Menlo, Consolas, monospace);
  font-variant-ligatures: none; tab-size: 4;
}
pre { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere; }
samp, button, input, textarea { font: inherit; color: inherit; }
textarea { display: block; width: 100%; padding: 12px 16px 12px 46px; border: 0; background: none; resize: none; }
textarea, .cm-editor { max-height: var(--sandglass-editor-height, 32em); }
textarea:focus-visible, input:focus-visible, .cm-content:focus-visible { outline: none; }

details { border-top: ${border}; font-size: 0.93em; }
summary { padding: 6px 16px; color: ${color("muted")}; cursor: pointer; }
details pre { max-height: 16em; overflow: auto; padding: 0 16px 10px 46px; }
:is(summary, pre):focus-visible { outline-offset: -2px; }

[part=toolbar] {
  display: flex; flex-wrap: wrap; align-items: center; gap: 6px; padding: 8px 16px 8px 10px;
  border-top: ${border}; background: ${color("surface")};
}
button {
  min-height: 32px; padding: 0 12px; border: 0; border-radius: calc(var(--sandglass-radius, 10px) * 0.6);
  background: none; font-weight: 500; cursor: pointer;
}
button:hover { background: ${tint("text", 8)}; }
button[part~=run] { min-width: 68px; background: ${color("accent")}; color: ${color("on-accent")}; font-weight: 600; }
button[part~=run].stop { background: ${color("text")}; color: ${color("background")}; }
button[part~=run]:hover { filter: brightness(1.08); }
.report { display: flex; flex: 1 1 auto; flex-wrap: wrap; align-items: center; gap: 0 10px; padding-left: 6px; }
.report, .language, .keys, .note { color: ${color("muted")}; font-size: 0.93em; }
.keys, .report:has([part=status]:not(:empty)) ~ .language { display: none; }
@media (pointer: fine) {
  [part=frame]:has([part=editor]:focus-within) { .keys { display: block; } .language { display: none; } }
}
.stale :is(.results, [part=tests], [part=status]) { opacity: 0.45; transition: opacity 0.2s; }
.error { color: ${color("error")}; }
.success { color: ${color("success")}; }


ul { display: grid; gap: 8px; margin: 0; padding: 12px 16px; border-top: ${border}; list-style: none; }
li { display: grid; grid-template-columns: 18px minmax(0, 1fr); gap: 2px 10px; align-items: center; }
li pre { grid-column: 2; color: ${color("muted")}; font-size: 0.9em; }
.mark {
  height: 18px; border: 1.5px solid ${tint("muted", 60)}; border-radius: 50%;
  color: ${color("background")}; font-size: 11px; font-weight: 700; line-height: 15px; text-align: center;
}
[data-state=Passed] .mark { border-color: transparent; background: ${color("success")}; }
[data-state=Failed] .mark { border-color: transparent; background: ${color("error")}; }

@media (pointer: coarse) {
  button { min-height: 40px; }
  /* iOS zooms the page to any field whose text is smaller. */
  [part=editor], input { font-size: max(1em, 16px); }
}
`;

let sheet: CSSStyleSheet | undefined;

/** One for all elements. A constructed sheet also needs nothing from the page's `style-src`. */
export function styleSheet(): CSSStyleSheet {
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(CSS);
  }
  return sheet;
}
