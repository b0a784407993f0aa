import querystring from "node:querystring";
import { invalidArgType } from "../core/errors.ts";
import { validateString } from "../core/validate.ts";
import { domainToASCII } from "./conversions.ts";
import { escapeAscii } from "./percent.ts";
import { invalidUrl } from "./whatwg.ts";

/** Schemes that always have "//" and a host. */
const HAS_AUTHORITY = /^(?:https?|ftp|gopher|file|wss?):$/;

/** What `url.parse` returns. */
export class Url {
  protocol: string | null = null;
  slashes: boolean | null = null;
  auth: string | null = null;
  host: string | null = null;
  port: string | null = null;
  hostname: string | null = null;
  hash: string | null = null;
  search: string | null = null;
  query: string | querystring.ParsedUrlQuery | null = null;
  pathname: string | null = null;
  path: string | null = null;
  href: string | null = null;

  parse(text: string, parseQuery = false, slashesMeanHost = false): this {
    validateString(text, "url");
    let rest = text.replace(/^[\0- \u00a0\ufeff]+|[\0- \u00a0\ufeff]+$/g, "");
    rest = rest.replace(/^[^?#]*/, (start: string): string => start.replaceAll("\\", "/"));
    const isPlainPath = !slashesMeanHost && !/#|^[^?]*@/.test(rest) && /^\/\/?(?!\/)\S*$/.test(rest);
    if (!isPlainPath) {
      rest = this.#takeOrigin(rest, slashesMeanHost);
      if (this.protocol !== "javascript:") rest = rest.replace(/[\t\n\r "'<>\\^`{|}]/g, escapeAscii);
    }
    const [, pathname, search, hash] = /^([^?#]*)(\?[^#]*)?(#.*)?$/s.exec(rest) as string[];
    this.hash = hash ?? null;
    this.search = search ?? null;
    this.query = parseQuery ? querystring.parse(search?.slice(1) ?? "") : (search?.slice(1) ?? null);
    this.pathname = pathname || (this.hostname && HAS_AUTHORITY.test(`${this.protocol}`) ? "/" : null);
    this.path = (this.pathname ?? "") + (search ?? "") || null;
    this.href = isPlainPath ? rest : this.format();
    return this;
  }

  format(): string {
    return formatLegacy(this);
  }

  resolve(relative: string): string {
    return resolve(this.format(), relative);
  }

  resolveObject(relative: string | Url): Url {
    return new Url().parse(this.resolve(typeof relative === "string" ? relative : relative.format()), false, true);
  }

  #takeOrigin(text: string, slashesMeanHost: boolean): string {
    const scheme = /^[a-z\d.+-]+:/i.exec(text)?.[0] ?? "";
    let rest = text.slice(scheme.length);
    this.protocol = scheme.toLowerCase() || null;
    if (this.protocol === "javascript:") return rest;
    if (rest.startsWith("//") && (scheme || slashesMeanHost || /^\/\/[^@/]+@[^@/]/.test(rest))) {
      this.slashes = true;
      rest = rest.slice(2);
    }
    return this.slashes || (scheme && !HAS_AUTHORITY.test(scheme)) ? this.#takeAuthority(rest, text) : rest;
  }

  #takeAuthority(text: string, input: string): string {
    const [written = ""] = /^[^/?#]*/.exec(text) as string[];
    const authority = written.replace(/[\t\n\r]/g, "");
    const at = authority.lastIndexOf("@");
    if (at >= 0) this.auth = decodeURIComponent(authority.slice(0, at));
    const [, host = "", stray] = /^([^ "%';<>\\^`{|}]*)(.*)$/s.exec(authority.slice(at + 1)) as string[];
    const [, name = "", port] = /^(.*?)(?::(\d*))?$/s.exec(host) as string[];
    const isIpv6 = name.startsWith("[") && name.endsWith("]");
    const colon = isIpv6 ? -1 : name.indexOf(":");
    let hostname = (colon < 0 ? name : name.slice(0, colon)).toLowerCase();
    if (hostname.length > 255) hostname = "";
    if (/\P{ASCII}/u.test(hostname)) hostname = domainToASCII(hostname) || "[";
    if (!isIpv6 && /[\0[\]]/.test(hostname)) throw invalidUrl(input);
    this.port = port || null;
    this.host = hostname + (port ? `:${port}` : "");
    this.hostname = isIpv6 ? hostname.slice(1, -1) : hostname;
    const rest = (colon < 0 ? "" : `/${name.slice(colon)}`) + stray + text.slice(written.length);
    return isIpv6 && !rest.startsWith("/") ? `/${rest}` : rest;
  }
}

const withPrefix = (prefix: string, text: string): string => (!text || text.startsWith(prefix) ? text : prefix + text);

function hostOf({ host, hostname, port, auth }: Partial<Url>): string {
  if (!host && !hostname) return "";
  const user = auth ? `${encodeURIComponent(auth).replaceAll("%3A", ":")}@` : "";
  const name = hostname?.includes(":") && !hostname.startsWith("[") ? `[${hostname}]` : hostname;
  return user + (host || `${name}${port ? `:${port}` : ""}`);
}

export function formatLegacy(url: Partial<Url>): string {
  if (typeof url !== "object" || url === null) throw invalidArgType("urlObject", "one of type object or string", url);
  const protocol = url.protocol ? url.protocol.replace(/:?$/, ":") : "";
  let host = hostOf(url);
  let pathname = (url.pathname || "").replace(/[#?]/g, escapeAscii);
  if (url.slashes || (host && HAS_AUTHORITY.test(protocol))) {
    pathname = withPrefix("/", pathname);
    host = `//${host}`;
  } else if (protocol === "file:") {
    host = "//";
  }
  const query = typeof url.query === "object" && url.query ? querystring.stringify(url.query) : "";
  const search = withPrefix("?", url.search || (query && `?${query}`)).replaceAll("#", "%23");
  return protocol + host + pathname + search + withPrefix("#", url.hash || "");
}

function withoutDots(path: string): string {
  const isAbsolute = path.startsWith("/");
  const segments = path.split("/").slice(Number(isAbsolute));
  const kept: string[] = [];
  for (const segment of segments) {
    if (segment === ".." && kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (segment !== "." && !(segment === ".." && isAbsolute)) kept.push(segment);
  }
  if (/^\.\.?$/.test(segments.at(-1) as string) && kept.at(-1) !== "") kept.push("");
  return (isAbsolute ? "/" : "") + kept.join("/");
}

/** Resolves a reference by RFC 3986, except that the base may be relative too. */
export function resolve(from: string, to: string): string {
  const base = new Url().parse(from, false, true);
  const target = new Url().parse(to, false, true);
  if (target.protocol && target.protocol !== base.protocol) return target.format();
  if (target.slashes && !target.protocol) {
    const needsRoot = target.hostname && HAS_AUTHORITY.test(`${base.protocol}`);
    return formatLegacy({ ...target, protocol: base.protocol, pathname: target.pathname ?? (needsRoot ? "/" : "") });
  }
  if (target.host !== null) {
    const auth = target.auth ?? (target.host === base.host ? base.auth : null);
    return formatLegacy({ ...target, auth, pathname: withoutDots(target.pathname ?? "") });
  }
  const basePath = base.pathname ?? (base.host ? "/" : "");
  const folder = target.pathname?.startsWith("/") ? "" : basePath.slice(0, basePath.lastIndexOf("/") + 1);
  const pathname = target.pathname ? withoutDots(folder + target.pathname) : base.pathname;
  const search = target.pathname ? target.search : (target.search ?? base.search);
  return formatLegacy({ ...base, pathname, search, hash: target.hash });
}
