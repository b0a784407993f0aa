import { type CaseResult, type Score, type Summary, summarize, type Verdict } from "sandglass/eval";
import { factsOf } from "../../src/eval/facts.ts";
import { counted, formatFuel, formatTime } from "../../src/integrations/widgets/describe.ts";
import { fill, h } from "../../src/integrations/widgets/dom.ts";
import { arrange, button, link, visible } from "../ui/controls.ts";
import { VERDICTS, verdictLabel } from "./verdicts.ts";

const PAGE = 100;
const COLUMNS = { Case: "", Verdict: "", Reason: "reason", Time: "number", Fuel: "number" };

const figure = (value: string, label: string): HTMLElement =>
  h("p", { class: "figure" }, h("strong", {}, value), h("span", { class: "hint" }, label));
const percent = (fraction: number): string => `${Number((100 * fraction).toFixed(1))}%`;

/** One verdict's bar of the chart. */
class Bar {
  readonly element: HTMLElement;
  readonly #track = h("span", { class: "track" });
  readonly #count = h("span", { class: "number" });

  constructor(verdict: Verdict, onPress: () => void) {
    const content = [h("span", {}, VERDICTS[verdict]), this.#track, this.#count];
    this.element = button(content, onPress, { "data-verdict": verdict });
  }

  show(count: number, total: number, isPressed: boolean): void {
    this.element.hidden = count === 0;
    this.element.ariaPressed = String(isPressed);
    this.#track.style.setProperty("--filled", percent(count / total));
    this.#count.textContent = count.toLocaleString("en");
  }
}

/**
 * The score, a chart of the verdicts, and a table of the cases. A bar of the chart filters the table. Whatever can be
 * clicked is made once and then kept, since a redraw between a press and its release would swallow the click.
 */
export class Report {
  readonly element = h("div", { class: "report", hidden: true });
  engines: Record<string, string> | undefined;
  readonly #caseCount: number;
  readonly #open: (result: CaseResult) => void;
  readonly #figures = h("div", { class: "figures" });
  readonly #facts = h("div", { class: "facts" });
  readonly #bars: Map<Verdict, Bar>;
  readonly #body = h("tbody");
  readonly #rows = new WeakMap<CaseResult, HTMLElement>();
  readonly #more = button("", () => this.#showMore());
  #results: readonly CaseResult[] = [];
  #filter: Verdict | undefined;
  #length = PAGE;

  constructor(caseCount: number, open: (result: CaseResult) => void) {
    this.#caseCount = caseCount;
    this.#open = open;
    const verdicts = Object.keys(VERDICTS) as Verdict[];
    this.#bars = new Map(verdicts.map((verdict) => [verdict, new Bar(verdict, () => this.#toggle(verdict))]));
    const bars = [...this.#bars.values()].map(({ element }) => element);
    const chart = h("div", { class: "chart", role: "group", "aria-label": "Verdicts" }, ...bars);
    const titles = Object.entries(COLUMNS).map(([title, kind]) => h("th", { class: kind }, title));
    const table = h("table", { "aria-label": "Cases" }, h("thead", {}, h("tr", {}, ...titles)), this.#body);
    const summary = h("div", { class: "summary" }, this.#figures, chart);
    this.element.append(summary, this.#facts, h("div", { class: "scroller" }, table), this.#more);
  }

  show(results: readonly CaseResult[]): void {
    this.#results = results;
    this.element.hidden = results.length === 0;
    if (results.length === 0) return;
    const totals = summarize(results);
    this.#showScores(totals);
    for (const [verdict, bar] of this.#bars)
      bar.show(totals.verdicts[verdict] ?? 0, totals.total, verdict === this.#filter);
    this.#showRows();
  }

  #toggle(verdict: Verdict): void {
    this.#filter = this.#filter === verdict ? undefined : verdict;
    this.#length = PAGE;
    this.show(this.#results);
  }

  #showMore(): void {
    const first = this.#length;
    this.#length += PAGE;
    this.#showRows();
    if (this.#more.hidden) this.#body.children[first]?.querySelector("button")?.focus();
  }

  /** pass@k is shown only for a whole set, since a part of one would give a wrong figure. */
  #showScores(totals: Summary): void {
    const { total, passed, base, scoredReferences } = totals;
    const isWhole = total === this.#caseCount;
    const figures = (score: Score | undefined, note: string): HTMLElement[] =>
      Object.entries(score?.passAtK ?? {}).map(([k, share]) => figure(percent(share), `pass@${k}${note}`));
    const scores =
      isWhole && !scoredReferences
        ? [...figures(base, ", base tests"), ...figures(totals, base ? ", all tests" : "")]
        : [];
    const cases = counted(total, scoredReferences ? "reference solution" : "case");
    const label = `${passed.toLocaleString("en")} of ${cases} passed${isWhole ? "" : " so far"}`;
    const partial = `Partial: ${total.toLocaleString("en")} of ${counted(this.#caseCount, "case")} have run`;
    fill(
      this.#figures,
      figure(percent(passed / total), label),
      ...scores,
      !isWhole && h("p", { class: "partial" }, partial),
    );
    const facts = factsOf({ ...totals, engines: this.engines });
    fill(this.#facts, ...facts.map((fact) => h("p", { class: "hint" }, visible(fact))));
  }

  #showRows(): void {
    const chosen = this.#results.filter(({ verdict }) => verdict === (this.#filter ?? verdict));
    const sorted = [...chosen.filter(({ passed }) => !passed), ...chosen.filter(({ passed }) => passed)];
    const rows = sorted.slice(0, this.#length).map((result) => this.#rows.get(result) ?? this.#row(result));
    arrange(this.#body, rows);
    this.#more.hidden = rows.length === sorted.length;
    this.#more.textContent = `Show more (${(sorted.length - rows.length).toLocaleString("en")} left)`;
  }

  #row(result: CaseResult): HTMLElement {
    const { id, verdict, reason, durationMs, fuelUsed } = result;
    const opening = link(visible(id), () => this.#open(result));
    const row = h(
      "tr",
      {},
      h("td", {}, opening),
      h("td", {}, verdictLabel(verdict)),
      h("td", { class: "reason" }, visible(reason)),
      h("td", { class: "number" }, formatTime(durationMs)),
      h("td", { class: "number" }, formatFuel(fuelUsed)),
    );
    this.#rows.set(result, row);
    return row;
  }
}
