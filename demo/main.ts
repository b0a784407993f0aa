import { BookOpen, ChevronsUpDown, Share2 } from "lucide";
import { h, onRunKey } from "../src/integrations/widgets/dom.ts";
import { keepForOffline } from "./offline/register.ts";
import { pickProject } from "./projects/picker.ts";
import { Session } from "./projects/session.ts";
import { button, icon, visible, wide } from "./ui/controls.ts";
import { reporting } from "./ui/notices.ts";
import { lazyTab, Tabs } from "./ui/tabs.ts";
import { startTheme } from "./ui/theme.ts";

const themeButton = startTheme();
const projectName = h("span", { class: "name" }, "Projects");
const session = new Session((name) => {
  projectName.textContent = visible(name);
  document.title = `${visible(name)} · Sandglass`;
  views.show("Code");
});
const evaluate = lazyTab("evaluate", async (element) => {
  const { EvaluatePage } = await import("./evaluate/page.ts");
  await new EvaluatePage(element, (seed) => session.create(seed)).restore();
});
const views = new Tabs("View", { Code: session, Evaluate: evaluate });
const share = async (): Promise<void> => (await import("./projects/share.ts")).share(session.workbench);

const picking = [wide("Project: "), projectName, icon(ChevronsUpDown)];
document.querySelector("header")?.append(
  button(picking, () => pickProject(session), { class: "project", "aria-haspopup": "dialog" }),
  views.list,
  h("a", { class: "quiet", href: "lesson.html" }, icon(BookOpen), wide("Sample lesson")),
  themeButton,
  button([icon(Share2), wide("Share")], share, { class: "share" }),
);
document.querySelector("main")?.replaceChildren(...views.panels);

onRunKey(window, ({ shiftKey }) => {
  const { workbench } = session;
  if (views.current !== "Code" || document.querySelector("dialog")) return;
  workbench?.runner.run({ path: shiftKey ? workbench.openPath : undefined });
});
// A file that is dropped beside a target would otherwise replace the page.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
}

// The terminal measures its font once.
await document.fonts.load('13px "JetBrains Mono"').catch(() => {});
await reporting(() => session.start());
keepForOffline();
