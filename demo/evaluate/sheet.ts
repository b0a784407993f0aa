import { Download } from "lucide";
import { type CaseResult, type EvalCase, evaluate, toJUnit } from "sandglass/eval";
import { counted, formatTime } from "../../src/integrations/widgets/describe.ts";
import { type Child, fill, h } from "../../src/integrations/widgets/dom.ts";
import { builtInLanguageNamed } from "../../src/integrations/widgets/language.ts";
import { messageOf } from "../../src/integrations/widgets/message-of.ts";
import type { Seed } from "../projects/open.ts";
import { Status } from "../run/status.ts";
import { button, icon, visible } from "../ui/controls.ts";
import { notify } from "../ui/notices.ts";
import { download } from "../ui/transfer.ts";
import { showCase } from "./case-dialog.ts";
import { type KeptRun, keepResults, keepRun } from "./kept-run.ts";
import type { CaseSet } from "./picks.ts";
import { Report } from "./report.ts";

const REDRAW_EVERY_MS = 400;

/** One set of cases: its run, which can be cancelled and continued, and its results. */
export class Sheet {
  readonly element: HTMLElement;
  isRunning = false;
  readonly #cases: readonly EvalCase[];
  /** What the page offers once the run has ended. */
  readonly #pageActions: readonly HTMLElement[];
  readonly #status = new Status();
  readonly #actions = h("div", { class: "row" });
  readonly #report: Report;
  #run: KeptRun;
  #results: CaseResult[] = [];
  #keeping: Promise<unknown> = Promise.resolve();
  #isKept = true;

  constructor({ files, cases }: CaseSet, pageActions: HTMLElement[], openProject: (seed: Seed) => unknown) {
    const byId = new Map(cases.map((testCase) => [testCase.id, testCase]));
    this.#cases = cases;
    this.#pageActions = pageActions;
    this.#run = { id: Math.random(), files };
    this.#report = new Report(cases.length, (result) => showCase(byId.get(result.id) as EvalCase, result, openProject));
    const title = h("h2", { class: "name" }, visible(files.map(({ name }) => name).join(", ")));
    const heading = h("div", { class: "heading" }, title, this.#actions);
    this.element = h("div", { class: "sheet" }, heading, this.#status.element, this.#report.element);
  }

  /** Shows results from before a reload. */
  showKept({ results, ...run }: KeptRun & { results: CaseResult[] }): void {
    const ids = new Set(this.#cases.map(({ id }) => id));
    this.#run = run;
    this.#results = results.filter(({ id }) => ids.has(id));
    this.#status.say(`Kept from last time: ${this.#progress()}.`, "idle");
    this.#showEnd();
  }

  /** Runs the cases that have no result yet. */
  async run(): Promise<void> {
    const stopper = new AbortController();
    this.isRunning = true;
    this.#offer(button("Cancel", () => stopper.abort()));
    this.#keepAll();
    try {
      const hasPython = this.#cases.some(({ language }) => builtInLanguageNamed(language) === "python");
      if (hasPython) await this.#status.load({ title: "Python", runtime: "python" }, stopper.signal);
      const start = performance.now();
      await this.#evaluate(stopper.signal);
      const time = formatTime(performance.now() - start);
      await this.#keepAll();
      if (this.#isWhole) this.#status.say(`Ran ${counted(this.#cases.length, "case")} in ${time}.`, "success");
      else this.#status.say(`Cancelled after ${this.#progress()}.`, "idle");
    } catch (error) {
      this.#status.say(messageOf(error), "error");
    }
    this.isRunning = false;
    this.#showEnd();
  }

  get #isWhole(): boolean {
    return this.#results.length === this.#cases.length;
  }

  #progress(): string {
    return `${this.#results.length.toLocaleString("en")} of ${counted(this.#cases.length, "case")}`;
  }

  async #evaluate(signal: AbortSignal): Promise<void> {
    const bar = h("progress", { "aria-label": "Cases done", max: this.#cases.length });
    let shown = this.#results.length;
    const redraw = (): void => {
      const news = this.#results.slice(shown);
      shown = this.#results.length;
      bar.value = shown;
      this.#status.say("Running…", "busy", bar, this.#progress());
      if (news.length === 0) return;
      this.#report.show(this.#results);
      this.#keep(() => keepResults(this.#run, news));
    };
    redraw();
    const timer = setInterval(redraw, REDRAW_EVERY_MS);
    // Not `resume`, which would run a case again, beside its kept result, if a new release has changed its harness.
    const done = new Map(this.#results.map((result) => [result.id, result]));
    const onResult = (result: CaseResult): void => {
      done.set(result.id, result);
      this.#results.push(result);
    };
    const rest = this.#cases.filter(({ id }) => !done.has(id));
    const { engines } = await evaluate(rest, { signal, onResult }).finally(() => clearInterval(timer));
    this.#results = this.#cases.flatMap(({ id }) => done.get(id) ?? []);
    this.#run = { ...this.#run, engines };
  }

  #keepAll(): Promise<unknown> {
    const results = [...this.#results];
    return this.#keep(() => keepRun(this.#run, results));
  }

  #keep(write: () => Promise<unknown>): Promise<unknown> {
    this.#keeping = this.#keeping.then(write).catch(() => {
      if (this.#isKept) notify("This browser could not store the results. Download them before you reload.");
      this.#isKept = false;
    });
    return this.#keeping;
  }

  #showEnd(): void {
    const results = this.#results;
    this.#report.engines = this.#run.engines;
    this.#report.show(results);
    const name = this.#isWhole ? "results" : `results-${results.length}-of-${this.#cases.length}`;
    const saving = (label: string, extension: string, text: () => string): Child =>
      results.length > 0 && button([icon(Download), label], () => download(`${name}.${extension}`, text()));
    this.#offer(
      !this.#isWhole && button("Continue", () => this.run(), { class: "primary" }),
      saving("Results", "jsonl", () => results.map((result) => `${JSON.stringify(result)}\n`).join("")),
      saving("JUnit XML", "xml", () => toJUnit(results)),
      ...this.#pageActions,
    );
  }

  #offer(...buttons: Child[]): void {
    // The button that started this may be gone with its page.
    const hadFocus = this.#actions.matches(":focus-within") || document.activeElement === document.body;
    fill(this.#actions, ...buttons);
    if (hadFocus) this.#actions.querySelector("button")?.focus();
  }
}
