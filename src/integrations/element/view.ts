import { LANGUAGES } from "../../protocol/languages.ts";
import { fill, h, onRunKey } from "../widgets/dom.ts";
import { CodeField } from "./code-field.ts";
import type { Exercise, Test } from "./exercise.ts";
import { Output } from "./output.ts";
import { styleSheet } from "./styles.ts";
import type { TestResult } from "./types.ts";

export interface Actions {
  run(): unknown;
  stop(): void;
  reset(): void;
  edited(): void;
}

/** All that is in an element's shadow root. */
export class View {
  readonly code: CodeField;
  readonly output = new Output(() => this.#run.focus({ preventScroll: true }));
  readonly #run: HTMLButtonElement;
  readonly #status = h("span", { part: "status", role: "status" });
  readonly #progress = h("progress", { "aria-label": "Loading the runtime", hidden: true });
  readonly #line = h("button", { class: "link", hidden: true });
  readonly #title = h("span", { class: "language" });
  readonly #files = h("div", { part: "files" });
  readonly #tests = h("ul", { part: "tests", "aria-label": "Tests" });
  readonly #frame: HTMLElement;
  readonly #root: ShadowRoot;
  #isRunning = false;

  constructor(root: ShadowRoot, actions: Actions) {
    this.#root = root;
    this.code = new CodeField(actions.edited);
    // One button is Run and Stop in turn, so that the keyboard's focus can stay on it.
    const onclick = (): unknown => (this.#isRunning ? actions.stop() : actions.run());
    this.#run = h("button", { part: "button run", onclick }, "Run");
    const reset = h("button", { part: "button reset", onclick: actions.reset }, "Reset");
    const report = h("span", { class: "report" }, this.#status, this.#progress, this.#line);
    const toolbar = h("div", { part: "toolbar" }, this.#run, reset, this.output.endButton, report, this.#title);
    const parts = [this.code.element, this.#files, toolbar, this.output.element, this.#tests];
    this.#frame = h("div", { part: "frame" }, ...parts);
    onRunKey(this.#frame, actions.run);
    root.adoptedStyleSheets = [styleSheet()];
  }

  show({ language, files, tests }: Exercise): void {
    this.code.language = language;
    this.#title.textContent = LANGUAGES[language].title;
    const shown = files.filter(({ isHidden }) => !isHidden);
    fill(this.#files, ...shown.map(({ path, text }) => h("details", {}, h("summary", {}, path), h("pre", {}, text))));
    this.showTests(tests, []);
    if (!this.#frame.parentNode) this.#root.replaceChildren(this.#frame);
  }

  /** With the element's own content, since a stray tag may have drawn the rest of the page into it. */
  showMistake(message: string): void {
    this.#root.replaceChildren(h("p", { part: "mistake", role: "alert" }, message), h("slot"));
  }

  set isRunning(isRunning: boolean) {
    this.#isRunning = isRunning;
    this.#run.textContent = isRunning ? "Stop" : "Run";
    this.#run.classList.toggle("stop", isRunning);
  }

  clear(tests: readonly Test[]): void {
    this.output.clear();
    this.showTests(tests, []);
    this.offerLine(undefined);
    this.say("");
  }

  say(text: string, tone?: "success" | "error"): void {
    this.#status.textContent = text;
    this.#status.className = tone ?? "";
    this.#progress.hidden = true;
  }

  showLoading(title: string, fraction: number): void {
    if (this.#progress.hidden) this.say(`Loading ${title}…`);
    this.#progress.hidden = false;
    this.#progress.value = fraction;
  }

  offerLine(line: number | undefined): void {
    this.#line.hidden = line === undefined;
    this.#line.textContent = `Go to line ${line}`;
    this.#line.onclick = () => this.code.selectLine(line ?? 1);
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
    fill(this.#tests, ...items);
    this.#tests.hidden = tests.length === 0;
  }
}
