import { color, tint } from "../../widgets/colors.ts";
import { STEPS_CSS } from "../../widgets/steps-styles.ts";

const border = `1px solid ${color("border")}`;
const code = "var(--sandglass-code-font, ui-monospace, Menlo, Consolas, monospace)";
const height = "var(--sandglass-output-height, 20em)";

const CSS = `
progress { width: 120px; accent-color: ${color("accent")}; }
button.link { min-height: 24px; padding: 0; background: none; color: ${color("accent")}; text-decoration: underline; }

[part=output] { max-height: ${height}; overflow: auto; padding: 12px 16px; border-top: ${border}; }
[part=output]:focus-visible { outline-offset: -2px; }
/* A picture is seen whole, and each stretch of text then scrolls by itself. */
[part=output]:has(> figure) { display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px; max-height: none; }
[part=output]:has(> figure) > pre { max-height: ${height}; overflow: auto; }
.stderr { color: ${color("error")}; }
.typed, [part=input] { color: ${color("function")}; }
[part=input] {
  field-sizing: content; min-width: 12ch; max-width: 100%; padding: 0; border: 0; border-radius: 0;
  border-bottom: 2px solid ${color("border")}; background: none;
}
[part=input]:focus { border-color: ${color("accent")}; }

figure { margin: 0; border-radius: 6px; }
figure:has(> img) { justify-self: center; max-width: 100%; }
figure > img { border-radius: 6px; box-shadow: 0 0 0 1px ${color("border")}; }
figure[role] { touch-action: none; user-select: none; -webkit-user-select: none; }
figure[role]:focus { outline: 2px solid ${color("accent")}; outline-offset: 2px; }
figcaption { padding-top: 4px; color: ${color("muted")}; font: 0.9em ${code}; text-align: center; overflow-wrap: anywhere; }
.pad { display: none; }
@media (pointer: coarse) {
  .pad { display: flex; justify-content: center; gap: 6px; padding: 8px 0 4px; }
  .pad button { min-width: 48px; min-height: 44px; background: ${tint("text", 8)}; }
}

[part=hint] { margin: 0; padding: 10px 16px; border-top: ${border}; background: ${tint("error", 7)}; overflow-wrap: anywhere; }
[part=hint].plain { background: ${color("surface")}; }
[part=hint] button { margin-right: 10px; }

[part=steps] { padding: 8px 16px 14px; border-top: ${border}; }
.stale [part=steps] { pointer-events: none; }
${STEPS_CSS}
`;

let sheet: CSSStyleSheet | undefined;

export function resultsSheet(): CSSStyleSheet {
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(CSS);
  }
  return sheet;
}
