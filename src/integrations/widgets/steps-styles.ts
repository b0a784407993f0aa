import { color, tint } from "./colors.ts";

const border = `1px solid ${color("border")}`;
const code = "var(--sandglass-code-font, ui-monospace, Menlo, Consolas, monospace)";
const badges = (["success", "function", "keyword", "number", "error"] as const).map(
  (name, index) => `.colour-${index} { background: ${tint(name, 12)}; color: ${color(name)}; }`,
);

/** For the shadow root that holds a stepper. */
export const STEPS_CSS: string = `
.controls { display: flex; flex-wrap: wrap; align-items: center; gap: 6px; }
.controls button { border: ${border}; }
.controls button[aria-disabled=true] { color: ${color("muted")}; background: none; cursor: default; }
.controls input { flex: 1 1 60px; min-width: 0; margin: 0 6px; accent-color: ${color("accent")}; }
.controls input:focus-visible { outline: 2px solid ${color("accent")}; }
.count { color: ${color("muted")}; font-size: 0.93em; font-variant-numeric: tabular-nums; }
.sentence { margin: 10px 0; font-weight: 500; overflow-wrap: anywhere; }
.state { display: flex; flex-wrap: wrap; gap: 10px 16px; }
.state > div { display: grid; flex: 1 1 14em; grid-template-columns: minmax(0, 1fr); align-content: start; gap: 6px; min-width: 0; }
.state p, .state dl, .state dd { margin: 0; }
.title { color: ${color("muted")}; font-size: 0.8em; font-weight: 600; letter-spacing: 0.05em; text-transform: uppercase; }
.card { display: flex; flex-wrap: wrap; gap: 4px 12px; padding: 6px 10px; border: ${border}; border-radius: 6px; font: 0.93em / 1.6 ${code}; font-variant-ligatures: none; }
.card.current { border-color: ${color("accent")}; background: ${tint("accent", 5)}; }
.card > p { flex: 0 0 auto; min-width: 11ch; max-width: 100%; font-weight: 600; overflow-wrap: anywhere; }
.card dl { flex: 1 1 10em; min-width: 0; }
.card dl > div { display: flex; gap: 10px; padding: 0 4px; border-radius: 4px; }
.card dt { flex: none; max-width: 50%; color: ${color("muted")}; overflow-wrap: anywhere; }
.card dd { min-width: 0; overflow-wrap: anywhere; }
.card .items { display: flex; flex-wrap: wrap; gap: 3px; }
.card .items > div { display: block; min-width: 2em; border: ${border}; text-align: center; }
.card .items dt { max-width: none; font-size: 0.8em; line-height: 1.3; }
.changed { background: ${tint("accent", 13)}; }
.changed dt { color: inherit; }
.badge { padding: 1px 7px; border-radius: 9px; font-size: 0.93em; font-weight: 600; white-space: nowrap; }
${badges.join("\n")}
`;
