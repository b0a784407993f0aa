import { Download, ListChecks } from "lucide";
import { type CaseFile, type CaseResult, type EvalCase, evaluate, readCases, toJUnit } from "sandglass/eval";
import { counted, formatTime } from "../../src/integrations/widgets/describe.ts";
import { type Child, fill, h } from "../../src/integrations/widgets/dom.ts";
import { builtInLanguageNamed } from "../../src/integrations/widgets/language.ts";
import { messageOf } from "../../src/integrations/widgets/message-of.ts";
import { Status } from "../code/status.ts";
import type { Seed } from "../projects/open.ts";
import { button, emptyState, icon, visible } from "../ui/controls.ts";
import { bytesOf, chooseFiles, download, type Incoming, onDrop } from "../ui/transfer.ts";
import { showCase } from "./case-dialog.ts";
import { Report } from "./report.ts";
import sampleCases from "./sample-cases.jsonl?raw";

const REDRAW_EVERY_MS = 400;
const ABOUT =
  "Drop a file of cases here, or the problems of a benchmark such as HumanEval+ or MBPP with a model's samples. Each case runs in a fresh sandbox on this machine, and nothing is uploaded.";

/** The Evaluate tab. */
export class EvaluatePage {
  readonly element = h("div", { class: "evaluate" });
  readonly #openProject: (seed: Seed) => unknown;
  readonly #status = new Status();
  #stopper: AbortController | undefined;

  constructor(openProject: (seed: Seed) => unknown) {
    this.#openProject = openProject;
    const sample = button("Try sample cases", () => this.#start([{ name: "sample-cases.jsonl", data: sampleCases }]));
    const buttons = h("div", { class: "row" }, this.#chooser("primary"), sample);
    const form = h(
      "code",
      {},
      '{"id": "sum", "language": "python", "code": "print(1 + 1)", "expect": {"stdout": "2\\n"}}',
    );
    const hint = h("p", { class: "hint" }, "One case on each line:", form);
    fill(this.element, emptyState(ListChecks, "Score a set of programs", ABOUT, buttons, hint));
    onDrop(this.element, (files) => this.#read(files));
  }

  #chooser(kind = ""): HTMLElement {
    return button("Choose files", () => chooseFiles((files) => this.#read(files)), { class: kind });
  }

  async #read(incoming: Incoming[]): Promise<void> {
    const files = incoming.map(async ({ path, file }) => ({ name: path, data: await bytesOf(file) }));
    await this.#start(await Promise.all(files));
  }

  /** A file that cannot be read leaves the last results in place. */
  async #start(files: Extract<CaseFile, { name: string }>[]): Promise<void> {
    if (this.#stopper) throw new Error("An evaluation is under way. Cancel it first.");
    const stopper = new AbortController();
    this.#stopper = stopper;
    try {
      const cases = await readCases(...files);
      await this.#run(visible(files.map(({ name }) => name).join(", ")), cases, stopper);
    } finally {
      this.#stopper = undefined;
    }
  }

  async #run(title: string, cases: EvalCase[], stopper: AbortController): Promise<void> {
    const [status, { signal }] = [this.#status, stopper];
    const byId = new Map(cases.map((testCase) => [testCase.id, testCase]));
    const report = new Report((result) => showCase(byId.get(result.id) as EvalCase, result, this.#openProject));
    const actions = h("div", { class: "row" });
    const offer = (...buttons: Child[]): void => {
      const hadFocus = this.element.matches(":focus-within") && !report.element.matches(":focus-within");
      fill(actions, ...buttons);
      if (!actions.isConnected)
        fill(this.element, h("div", { class: "sheet" }, heading, status.element, report.element));
      if (hadFocus) actions.querySelector("button")?.focus();
    };
    const heading = h("div", { class: "heading" }, h("h2", { class: "name" }, title), actions);
    offer(button("Cancel", () => stopper.abort()));

    let results: CaseResult[] = [];
    const bar = h("progress", { "aria-label": "Cases done", max: cases.length });
    const redraw = (): void => {
      const hasNews = bar.value !== results.length;
      bar.value = results.length;
      status.say("Running…", "busy", bar, `${results.length.toLocaleString("en")} of ${counted(cases.length, "case")}`);
      if (hasNews) report.show(results, false);
    };
    let timer: ReturnType<typeof setInterval> | undefined;
    try {
      if (cases.some(({ language }) => builtInLanguageNamed(language) === "python"))
        await status.load("python", signal);
      const start = performance.now();
      redraw();
      timer = setInterval(redraw, REDRAW_EVERY_MS);
      const outcome = await evaluate(cases, { signal, onResult: (result) => results.push(result) });
      results = outcome.results;
      report.engines = outcome.engines;
      const done = `${counted(results.length, "case")} in ${formatTime(performance.now() - start)}.`;
      status.say(`${outcome.cancelled ? "Cancelled after" : "Ran"} ${done}`, outcome.cancelled ? "idle" : "success");
    } catch (error) {
      status.say(messageOf(error), "error");
    }
    clearInterval(timer);
    report.show(results, results.length === cases.length);
    const saving = (label: string, name: string, text: () => string): Child =>
      results.length > 0 && button([icon(Download), label], () => download(name, text()));
    offer(
      saving("Results", "results.jsonl", () => results.map((result) => `${JSON.stringify(result)}\n`).join("")),
      saving("JUnit XML", "results.xml", () => toJUnit(results)),
      this.#chooser(),
    );
  }
}
