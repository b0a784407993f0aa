import { LANGUAGES } from "../../protocol/languages.ts";
import { fill, h, onRunKey } from "../widgets/dom.ts";
import { CodeField } from "./code-field.ts";
import type { Exercise, Test } from "./exercise.ts";
import type { Results } from "./results/results.ts";
import { styleSheet } from "./styles.ts";
import type { TestResult } from "./types.ts";

export interface Actions {
  /** Stops any run that is under way first. */
  run(fromFirstStep?: boolean): unknown;
  stop(): void;
  reset(): void;
  edited(): void;
}

/** What is in an element's shadow root before it has run. All the rest is in `results`, which loads with the first run. */
export class View {
  readonly code: CodeField;
  readonly root: ShadowRoot;
  readonly frame: HTMLElement;
  readonly files = h("div", { part: "files" });
  readonly report: HTMLElement;
  readonly tests = h("ul", { part: "tests", "aria-label": "Tests" });
  results: Results | undefined;
  readonly #run: HTMLButtonElement;
  readonly #step: HTMLButtonElement;
  readonly #status = h("span", { part: "status", role: "status" });
  readonly #title = h("span", { class: "language" });
  #isRunning = false;

  constructor(root: ShadowRoot, actions: Actions) {
    this.root = root;
    this.code = new CodeField(actions.edited);
    // One button is Run and Stop in turn, so that the keyboard's focus can stay on it.
    const onclick = (): unknown => (this.#isRunning ? actions.stop() : actions.run());
    this.#run = h("button", { part: "button run", onclick }, "Run");
    this.#step = h("button", { part: "button step", onclick: () => actions.run(true) }, "Step through");
    this.report = h("span", { class: "report" }, this.#status);
    const reset = h("button", { part: "button reset", onclick: actions.reset }, "Reset");
    const keys = h("span", { class: "keys" }, "Ctrl-Enter runs. Escape, then Tab, leaves.");
    const toolbar = h("div", { part: "toolbar" }, this.#run, this.#step, reset, this.report, keys, this.#title);
    this.frame = h("div", { part: "frame" }, this.code.element, this.files, toolbar, this.tests);
    onRunKey(this.frame, () => actions.run());
    root.adoptedStyleSheets = [styleSheet()];
  }

  show({ language, tests, isReadOnly, hasSteps }: Exercise): void {
    const { title } = LANGUAGES[language];
    this.code.setUp(language, `${title} code`, isReadOnly);
    this.#title.textContent = isReadOnly ? `${title}, read-only` : title;
    this.#step.hidden = !hasSteps;
    this.showTests(tests, []);
    if (!this.frame.parentNode) this.root.replaceChildren(this.frame);
  }

  /** With the element's own content, since a stray tag may have drawn the rest of the page into it. */
  showMistake(message: string): void {
    this.root.replaceChildren(h("p", { part: "mistake", role: "alert" }, message), h("slot"));
  }

  set isRunning(isRunning: boolean) {
    this.#isRunning = isRunning;
    this.#run.textContent = isRunning ? "Stop" : "Run";
    this.#run.classList.toggle("stop", isRunning);
  }

  /** Fades the results, which are those of other code. */
  set isStale(isStale: boolean) {
    this.frame.classList.toggle("stale", isStale);
  }

  clear(tests: readonly Test[]): void {
    this.isStale = false;
    this.results?.clear();
    this.showTests(tests, []);
    this.say("");
  }

  say(text: string, tone?: "success" | "error"): void {
    this.#status.textContent = text;
    this.#status.className = tone ?? "";
  }

  showTests(tests: readonly Test[], results: readonly TestResult[]): void {
    const items = tests.map(({ name }, index) => {
      const result = results[index];
      const [state, mark] = result ? (result.passed ? ["Passed", "✓"] : ["Failed", "✕"]) : ["Not run", ""];
      return h(
        "li",
        { "data-state": state },
        h("span", { class: "mark", role: "img", "aria-label": state }, mark),
        h("span", {}, name),
        result?.message && h("pre", {}, result.message),
      );
    });
    fill(this.tests, ...items);
    this.tests.hidden = tests.length === 0;
  }
}
