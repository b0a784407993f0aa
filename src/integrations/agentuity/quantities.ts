import { invalid } from "../option-checks.ts";

const BYTES: Readonly<Record<string, number>> = {
  "": 1,
  k: 1e3,
  K: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
};
const MILLISECONDS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const CORES: Readonly<Record<string, number>> = { "": 1, m: 0.001 };

const TERM = /(\d+(?:\.\d+)?)([A-Za-z]*)/gy;

/** The sum of the numbers in `text`, each times its unit. NaN unless there are 1 to `mostTerms` and nothing else. */
function sumOf(text: unknown, units: Readonly<Record<string, number>>, mostTerms: number): number {
  const terms = typeof text === "string" ? [...text.matchAll(TERM)] : [];
  if (terms.length === 0 || terms.length > mostTerms || terms.map(([term]) => term).join("") !== text)
    return Number.NaN;
  return terms.reduce((sum, [, number, unit = ""]) => sum + Number(number) * Number(units[unit]), 0);
}

function positive(name: string, value: number, expected: string): number {
  if (!(value > 0 && value <= Number.MAX_SAFE_INTEGER)) throw invalid(name, expected);
  return value;
}

export function parseBytes(name: string, text: unknown): number {
  return Math.ceil(positive(name, sumOf(text, BYTES, 1), 'a size such as "256Mi", "1Gi" or "500M"'));
}

export function parseDuration(name: string, text: unknown): number {
  return positive(name, sumOf(text, MILLISECONDS, 4), 'a duration such as "500ms", "30s" or "1h30m"');
}

export function parseCores(name: string, text: unknown): number {
  return positive(name, sumOf(text, CORES, 1), 'a number of cores such as "1000m" or "2"');
}
