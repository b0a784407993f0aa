import { formatBytes, formatFuel, formatTime, type RunLimits } from "../../src/integrations/widgets/describe.ts";
import { h } from "../../src/integrations/widgets/dom.ts";

const [KIB, MIB, NONE] = [2 ** 10, 2 ** 20, Number.POSITIVE_INFINITY];

const GAUGES = {
  timeoutMs: { title: "Time", format: formatTime, choices: [1000, 3000, 10_000, 30_000, 120_000, NONE], usual: 10_000 },
  fuel: { title: "Fuel", format: formatFuel, choices: [1e6, 1e7, 1e8, 1e9, 1e10, 1e11, NONE], usual: NONE },
  memoryBytes: {
    title: "Memory",
    format: formatBytes,
    choices: [16 * MIB, 64 * MIB, 256 * MIB, 1024 * MIB],
    usual: 256 * MIB,
  },
  maxOutputBytes: { title: "Output", format: formatBytes, choices: [64 * KIB, MIB, 8 * MIB, 64 * MIB], usual: MIB },
};

export type LimitName = keyof typeof GAUGES;
/** As text, since JSON has no Infinity. */
export type ChosenLimits = Partial<Record<LimitName, string>>;

class Gauge {
  readonly element: HTMLElement;
  readonly select: HTMLSelectElement;
  readonly #used = h("span", { class: "used" });
  readonly #meter: HTMLElement;
  readonly #format: (amount: number) => string;

  constructor(name: LimitName, chosen: string | undefined) {
    const { title, format, choices, usual } = GAUGES[name];
    this.#format = format;
    const first = choices.includes(Number(chosen)) ? Number(chosen) : usual;
    const options = choices.map((value) =>
      h("option", { value, selected: value === first }, value === NONE ? "no limit" : `of ${format(value)}`),
    );
    this.select = h("select", { "aria-label": `${title} limit` }, ...options);
    this.#meter = h("div", { role: "meter", "aria-label": `${title} used` });
    this.element = h(
      "div",
      { class: "gauge" },
      h("span", { class: "hint" }, title),
      this.#used,
      this.select,
      this.#meter,
    );
  }

  show(amount: number | undefined, limit: number, isSpent: boolean): void {
    const percent = isSpent ? 100 : Math.min(100, (100 * (amount ?? 0)) / limit);
    this.#used.textContent = amount === undefined ? "–" : this.#format(amount);
    this.#meter.setAttribute("aria-valuenow", String(Math.round(percent)));
    this.#meter.setAttribute("aria-valuetext", amount === undefined ? "not measured yet" : this.#format(amount));
    this.#meter.style.setProperty("--filled", `${percent}%`);
    this.element.classList.toggle("spent", isSpent);
  }
}

/** Each limit's control, beside how much of it the last run used. */
export class Gauges {
  readonly element: HTMLElement;
  readonly #gauges: Map<LimitName, Gauge>;
  readonly #onChange: (chosen: ChosenLimits) => void;

  constructor(chosen: ChosenLimits, onChange: (chosen: ChosenLimits) => void) {
    this.#onChange = onChange;
    this.#gauges = new Map((Object.keys(GAUGES) as LimitName[]).map((name) => [name, new Gauge(name, chosen[name])]));
    const attributes = { class: "gauges", role: "group", "aria-label": "Limits", onchange: () => this.#report() };
    this.element = h("div", attributes, ...[...this.#gauges.values()].map(({ element }) => element));
    this.show({}, this.limits);
  }

  get limits(): RunLimits {
    const entries = [...this.#gauges].map(([name, { select }]) => [name, Number(select.value)]);
    return Object.fromEntries(entries);
  }

  liftTimeLimit(): void {
    (this.#gauges.get("timeoutMs") as Gauge).select.value = String(NONE);
    this.#report();
  }

  /** `limits` are those that the run had: the controls may have been changed since. */
  show(used: Partial<Record<LimitName, number>>, limits: RunLimits, spent?: LimitName): void {
    for (const [name, gauge] of this.#gauges) gauge.show(used[name], limits[name] ?? NONE, name === spent);
  }

  #report(): void {
    this.#onChange(Object.fromEntries([...this.#gauges].map(([name, { select }]) => [name, select.value])));
  }
}
