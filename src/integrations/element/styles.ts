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
details pre { padding: 0 16px 10px 46px; }
summary:focus-visible, [part=output]:focus-visible { outline-offset: -2px; }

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
button.link { min-height: 24px; padding: 0; background: none; color: ${color("accent")}; text-decoration: underline; }
.report { display: flex; flex: 1 1 auto; flex-wrap: wrap; align-items: center; gap: 0 10px; padding-left: 6px; }
.report, .language, .note { color: ${color("muted")}; font-size: 0.93em; }
.report:has([part=status]:not(:empty)) + .language { display: none; }
progress { width: 120px; accent-color: ${color("accent")}; }
.error, .stderr { color: ${color("error")}; }
.success { color: ${color("success")}; }

[part=output] {
  max-height: var(--sandglass-output-height, 20em); overflow: auto; padding: 12px 16px; border-top: ${border};
}
.typed, input { color: ${color("function")}; }
input {
  field-sizing: content; min-width: 12ch; max-width: 100%; padding: 0; border: 0; border-radius: 0;
  border-bottom: 2px solid ${color("border")}; background: none;
}
input:focus { border-color: ${color("accent")}; }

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
