import { type CaseResult, type Score, summarize, type Verdict } from "sandglass/eval";
import { factsOf } from "../../src/eval/facts.ts";
import { counted, formatFuel, formatTime } from "../../src/integrations/widgets/describe.ts";
import { fill, h } from "../../src/integrations/widgets/dom.ts";
import { button, keepingFocus, visible } from "../ui/controls.ts";
import { VERDICTS, verdictLabel } from "./verdicts.ts";

const PAGE = 100;

const figure = (value: string, label: string): HTMLElement =>
  h("p", { class: "figure" }, h("strong", {}, value), h("span", { class: "hint" }, label));
const percent = (fraction: number): string => `${Number((100 * fraction).toFixed(1))}%`;

/** The score, a chart of the verdicts, and a table of the cases. A bar of the chart filters the table. */
export class Report {
  readonly element = h("div", { class: "report" });
  engines: Record<string, string> | undefined;
  readonly #open: (result: CaseResult) => void;
  #results: readonly CaseResult[] = [];
  #isWhole = false;
  #filter: Verdict | undefined;
  #rows = PAGE;

  constructor(open: (result: CaseResult) => void) {
    this.#open = open;
  }

  /** pass@k is shown only for a whole set, since a part of one would give a wrong figure. */
  show(results: readonly CaseResult[], isWhole: boolean): void {
    [this.#results, this.#isWhole] = [results, isWhole];
    this.#draw();
  }

  #draw(): void {
    if (this.#results.length === 0) return;
    const totals = summarize(this.#results);
    const { total, passed, verdicts, base } = totals;
    const figures = (score: Score | undefined, note: string): HTMLElement[] =>
      Object.entries(score?.passAtK ?? {}).map(([k, share]) => figure(percent(share), `pass@${k}${note}`));
    const scores = this.#isWhole
      ? [...figures(base, ", base tests"), ...figures(totals, base ? ", all tests" : "")]
      : [];
    const facts = factsOf({ ...totals, engines: this.engines }).map((fact) => h("p", { class: "hint" }, visible(fact)));
    const score = figure(percent(passed / total), `${passed.toLocaleString("en")} of ${counted(total, "case")} passed`);
    const bars = (Object.keys(VERDICTS) as Verdict[]).map((verdict) => this.#bar(verdict, verdicts[verdict] ?? 0));
    const chart = h("div", { class: "chart", role: "group", "aria-label": "Verdicts" }, ...bars);
    const summary = h("div", { class: "summary" }, h("div", { class: "figures" }, score, ...scores), chart);
    const redraw = (): void => fill(this.element, summary, ...facts, ...this.#table());
    keepingFocus(this.element, redraw, () => this.element.querySelector("tr:last-child button"));
  }

  #bar(verdict: Verdict, count: number): HTMLElement | false {
    const bar = h("span", { class: "track" });
    bar.style.setProperty("--filled", percent(count / this.#results.length));
    const filter = (): void => {
      [this.#filter, this.#rows] = [this.#filter === verdict ? undefined : verdict, PAGE];
      this.#draw();
    };
    const content = [h("span", {}, VERDICTS[verdict]), bar, h("span", { class: "number" }, count.toLocaleString("en"))];
    const attributes = {
      "data-verdict": verdict,
      "data-key": verdict,
      "aria-pressed": String(this.#filter === verdict),
    };
    return count > 0 && button(content, filter, attributes);
  }

  #table(): (HTMLElement | false)[] {
    const chosen = this.#results.filter(({ verdict }) => verdict === (this.#filter ?? verdict));
    const sorted = [...chosen.filter(({ passed }) => !passed), ...chosen.filter(({ passed }) => passed)];
    const row = (result: CaseResult): HTMLElement => {
      const { id, verdict, reason, durationMs, fuelUsed } = result;
      return h(
        "tr",
        {},
        h(
          "td",
          {},
          button(visible(id), () => this.#open(result), { class: "link", "data-key": `case ${id}` }),
        ),
        h("td", {}, verdictLabel(verdict)),
        h("td", { class: "reason" }, visible(reason)),
        h("td", { class: "number" }, formatTime(durationMs)),
        h("td", { class: "number" }, formatFuel(fuelUsed)),
      );
    };
    const titles = Object.entries({ Case: "", Verdict: "", Reason: "reason", Time: "number", Fuel: "number" });
    const head = h("thead", {}, h("tr", {}, ...titles.map(([title, kind]) => h("th", { class: kind }, title))));
    const table = h("table", { "aria-label": "Cases" }, head, h("tbody", {}, ...sorted.slice(0, this.#rows).map(row)));
    const showMore = (): void => {
      this.#rows += PAGE;
      this.#draw();
    };
    const rest = sorted.length - this.#rows;
    const more = rest > 0 && button(`Show more (${rest.toLocaleString("en")} left)`, showMore, { "data-key": "more" });
    return [h("div", { class: "scroller" }, table), more];
  }
}
