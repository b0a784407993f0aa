/** A host and a port that guests may reach. The host is as a URL spells it, or `*.` and a domain. */
export interface Allowed {
  readonly host: string;
  /** Any, if left out. */
  readonly port?: number;
}

/** As a URL spells it: lower case, punycode, and one form for each address. Undefined for anything but a host. */
export function canonicalHost(host: string): string | undefined {
  const bracketed = host.includes(":") && !host.startsWith("[") ? `[${host}]` : host;
  if (!/^(\[[\da-f:.]+\]|[^\s\p{Cc}/\\?#@:%*[\]]+)$/iu.test(bracketed)) return undefined;
  try {
    return new URL(`http://${bracketed}`).hostname.replace(/\.$/, "") || undefined;
  } catch {
    return undefined;
  }
}

export function parseAllowed(entry: string): Allowed | undefined {
  const [, wildcard = "", name = "", digits] = /^(\*\.)?(\[.*\]|[^:]*)(?::(\d{1,5}))?$/s.exec(entry) ?? [];
  const [host, port] = [canonicalHost(name), digits === undefined ? undefined : Number(digits)];
  if (!host || port === 0 || (port ?? 0) > 65_535 || (wildcard && /^[\d.]+$|^\[/.test(host))) return undefined;
  return { host: wildcard + host, port };
}

/** `host` must be canonical. */
export function isAllowed(list: readonly Allowed[], host: string, port: number): boolean {
  const covers = (allowed: string): boolean =>
    allowed.startsWith("*.") ? host.endsWith(allowed.slice(1)) : host === allowed;
  return list.some((entry) => covers(entry.host) && port === (entry.port ?? port));
}

export const isLoopback = (host: string): boolean => /^(localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|\[::1?\])$/.test(host);

export const portOf = (url: Pick<URL, "port" | "protocol">): number =>
  Number(url.port || (url.protocol === "https:" ? 443 : 80));

export function refusalOf(list: readonly Allowed[], host: string, port: number): string {
  const state = list.length > 0 ? "is not in this sandbox's" : "is out of reach: the network is off. Add it to the";
  return `${host}:${port} ${state} network: { allow } option`;
}
