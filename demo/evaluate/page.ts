import { ListChecks } from "lucide";
import { counted } from "../../src/integrations/widgets/describe.ts";
import { fill, h } from "../../src/integrations/widgets/dom.ts";
import type { Seed } from "../projects/open.ts";
import { button, emptyState, visible } from "../ui/controls.ts";
import { ask } from "../ui/dialogs.ts";
import { bytesOf, chooseFiles, type Incoming, onDrop } from "../ui/transfer.ts";
import { forgetRun, lastRun } from "./kept-run.ts";
import { type CaseSet, isReferences, type NamedFile, Picks } from "./picks.ts";
import sampleCases from "./sample-cases.jsonl?raw";
import { Sheet } from "./sheet.ts";

const ABOUT =
  "Drop a file of cases here, or the problems of a benchmark such as HumanEval+ or MBPP with a model's samples. Each case runs in a fresh sandbox on this machine, and nothing is uploaded.";
const FORM = '{"id": "sum", "language": "python", "code": "print(1 + 1)", "expect": {"stdout": "2\\n"}}';

/** The Evaluate tab. */
export class EvaluatePage {
  readonly #element: HTMLElement;
  readonly #openProject: (seed: Seed) => unknown;
  #picks = new Picks();
  #sheet: Sheet | undefined;
  #isReading = false;

  constructor(element: HTMLElement, openProject: (seed: Seed) => unknown) {
    this.#element = element;
    this.#openProject = openProject;
    this.#showStart();
    onDrop(element, (files) => this.#read(files));
  }

  /** Shows the last run, if this browser has kept one. */
  async restore(): Promise<void> {
    // Without storage there is none.
    const kept = await lastRun().catch(() => undefined);
    if (!kept) return;
    const set = await this.#picks.take(kept.files);
    if (!this.#sheet && !this.#isReading) this.#showSheet(set).showKept(kept);
  }

  #showStart(): void {
    const sample = button("Try sample cases", () => this.#take([{ name: "sample-cases.jsonl", data: sampleCases }]));
    const buttons = h("div", { class: "row" }, this.#chooser("Choose files", "primary"), sample);
    const hint = h("p", { class: "hint" }, "One case on each line:", h("code", {}, FORM));
    fill(this.#element, emptyState(ListChecks, "Score a set of programs", ABOUT, buttons, hint));
  }

  async #clear(): Promise<void> {
    // Without storage there is nothing to forget.
    await forgetRun().catch(() => {});
    this.#sheet = undefined;
    this.#picks = new Picks();
    this.#showStart();
    this.#element.querySelector("button")?.focus();
  }

  #chooser(label: string, kind = ""): HTMLElement {
    return button(label, () => chooseFiles((files) => this.#read(files)), { class: kind });
  }

  async #read(incoming: Incoming[]): Promise<void> {
    const files = incoming.map(async ({ path, file }) => ({ name: path, data: await bytesOf(file) }));
    await this.#take(await Promise.all(files));
  }

  /** A file that cannot be read leaves the last results in place. */
  async #take(files: NamedFile[]): Promise<void> {
    if (this.#isReading || this.#sheet?.isRunning) throw new Error("An evaluation is under way. Cancel it first.");
    this.#isReading = true;
    const set = await this.#picks.take(files).finally(() => (this.#isReading = false));
    if (isReferences(set)) this.#askForSamples(set);
    else await this.#showSheet(set).run();
  }

  /** Scored unasked, the references' 100% would pass for a model's. */
  #askForSamples(set: CaseSet): void {
    const names = visible(set.files.map(({ name }) => name).join(", "));
    const problems = counted(set.cases.length, `${set.cases[0]?.source?.format} problem`);
    const text = `${names} has ${problems}, and no answers of a model. Choose or drop its samples too.`;
    const choosing = this.#chooser("Choose samples", "primary");
    const references = button("Score the reference solutions", () => this.#showSheet(set).run());
    fill(
      this.#element,
      emptyState(ListChecks, "Now the samples", text, h("div", { class: "row" }, choosing, references)),
    );
    choosing.focus();
  }

  #showSheet(set: CaseSet): Sheet {
    const question = {
      title: "Clear these results?",
      confirm: "Clear results",
      isDestructive: true,
      act: () => this.#clear(),
    };
    this.#sheet = new Sheet(
      set,
      [this.#chooser("Choose files"), button("Clear", () => ask(question))],
      this.#openProject,
    );
    fill(this.#element, this.#sheet.element);
    return this.#sheet;
  }
}
