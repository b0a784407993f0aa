const TIME_UNITS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

function scaled(text: string, factorOf: (unit: string) => number | undefined): number | undefined {
  const [, number, unit = ""] = /^(\d[\d_]*\.?\d*(?:e\d+)?|\.\d+) ?([a-z]*)$/i.exec(text) ?? [];
  const value = Math.ceil(Number(number?.replaceAll("_", "")) * (factorOf(unit) ?? Number.NaN));
  return Number.isSafeInteger(value) ? value : undefined;
}

/** Milliseconds, from "500ms", "5s", "2m", "7d" or "1h30m". A bare number could mean either of two, and is not taken. */
export function parseDuration(text: string): number | undefined {
  const factorOf = (unit: string): number | undefined =>
    Object.hasOwn(TIME_UNITS, unit) ? TIME_UNITS[unit] : undefined;
  const total = text.split(/(?<=[dhms])(?=\d)/).reduce((sum, term) => sum + (scaled(term, factorOf) ?? Number.NaN), 0);
  return Number.isSafeInteger(total) ? total : undefined;
}

/** A count or a size, as Kubernetes writes them: "256Mi" is in powers of 1024 and "1G" of 1000. A B may follow. */
export const parseAmount = (text: string): number | undefined =>
  scaled(text, (unit) => {
    const [found, prefix = "", binary] = /^(?:([kmgt])(i)?)?b?$/i.exec(unit) ?? [];
    return found === undefined ? undefined : (binary ? 1024 : 1000) ** " kmgt".indexOf(prefix.toLowerCase());
  });
