interface Cookie {
  readonly pair: string;
  readonly path: string;
  readonly expiresAt: number;
  readonly isHidden: boolean;
}

const MAX_COOKIES = 180;
const LONGEST_COOKIE = 4096;

/** The cookies of one previewed server. They never meet the page's own. */
export class CookieJar {
  readonly #cookies = new Map<string, Cookie>();

  set(header: string, url: URL): void {
    if (header.length > LONGEST_COOKIE || /[^\x20-\x7e\x80-\xff]/.test(header)) return;
    const [pair = "", ...rest] = header.split(";").map((part) => part.trim());
    const attribute = (name: string): string | undefined =>
      rest.findLast((part) => part.toLowerCase().split("=")[0] === name)?.slice(name.length + 1);
    const path = attribute("path")?.startsWith("/")
      ? (attribute("path") as string)
      : url.pathname.replace(/\/[^/]*$/, "") || "/";
    const maxAge = attribute("max-age");
    const expiresAt = maxAge ? Date.now() + Number(maxAge) * 1000 : Date.parse(attribute("expires") ?? "");
    this.#cookies.set(`${pair.split("=")[0]};${path}`, {
      pair,
      path,
      expiresAt,
      isHidden: attribute("httponly") !== undefined,
    });
    if (this.#cookies.size > MAX_COOKIES) this.#cookies.delete(this.#cookies.keys().next().value as string);
  }

  get({ pathname }: URL, isForScripts = false): string {
    const applies = ({ path, expiresAt, isHidden }: Cookie): boolean =>
      !(expiresAt <= Date.now() || (isHidden && isForScripts)) && `${pathname}/`.startsWith(path.replace(/\/?$/, "/"));
    return [...this.#cookies.values()]
      .filter(applies)
      .map(({ pair }) => pair)
      .join("; ");
  }
}
