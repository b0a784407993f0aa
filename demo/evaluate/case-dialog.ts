import type { CaseResult, EvalCase } from "sandglass/eval";
import { h } from "../../src/integrations/widgets/dom.ts";
import { builtInLanguageNamed } from "../../src/integrations/widgets/language.ts";
import type { Language } from "../../src/protocol/languages.ts";
import type { Seed } from "../projects/open.ts";
import { button, textBlock, visible } from "../ui/controls.ts";
import { openDialog } from "../ui/dialogs.ts";
import { diffBlock } from "../ui/diff.ts";
import { notify } from "../ui/notices.ts";
import { codeOf, isTestAtHand, projectOf } from "./case-project.ts";
import { verdictLabel } from "./verdicts.ts";

const MAX_CHARACTERS = 20_000;

function section(title: string, text: string | undefined): HTMLElement[] {
  if (!text) return [];
  return [h("h3", {}, title), textBlock(text.slice(0, MAX_CHARACTERS), text.length > MAX_CHARACTERS && "…")];
}

/** All about one case, and a way to work on it. */
export function showCase(testCase: EvalCase, result: CaseResult, openProject: (seed: Seed) => unknown): void {
  const { id, stdin } = testCase;
  const language = builtInLanguageNamed(testCase.language);
  const edit = (known: Language) => async (): Promise<void> => {
    dialog.close();
    await openProject(projectOf(testCase, result, known));
    if (!isTestAtHand(testCase, result))
      notify("The test that failed is a private one. The project has the first public test.");
  };
  const dialog = openDialog(
    visible(id),
    "wide",
    h("p", { class: "row" }, verdictLabel(result.verdict), visible(result.reason)),
    ...(result.diff ? [h("h3", {}, "From what was expected to what came"), diffBlock(result.diff)] : []),
    ...section("Standard error", result.stderr),
    ...section("Code", codeOf(testCase)),
    ...section("Input", result.failedTest?.stdin ?? stdin),
    ...section("Standard output", result.stdout),
    language && h("div", { class: "row end" }, button("Open as a project", edit(language))),
  );
}
