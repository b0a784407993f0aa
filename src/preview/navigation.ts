import { callOf, page, serverUrl, tellShell, visit } from "./link.ts";

const ACCEPT: [string, string] = ["accept", "text/html,*/*;q=0.8"];
const withoutHash = ({ href }: URL): string => href.replace(/#.*/s, "");

function moveTo(url: URL, replaces: boolean): void {
  page.url = url;
  tellShell({ at: { url: url.href, state: history.state }, replaces });
  document.querySelector("base[data-preview]")?.setAttribute("href", url.href);
}

function scrollToHash(): void {
  const name = decodeURIComponent(page.url.hash.slice(1));
  (document.getElementById(name) ?? document.getElementsByName(name)[0])?.scrollIntoView();
}

/** Goes back to where the page was scrolled, as soon as it is long enough, and notes where it is scrolled from then on. */
export function keepScroll(): void {
  const [left = 0, top = 0] = visit.entry.scroll ?? [];
  const growth = new ResizeObserver(() => {
    scrollTo({ left, top, behavior: "instant" });
    if (scrollY >= Math.floor(top)) growth.disconnect();
  });
  if (left || top) addEventListener("DOMContentLoaded", () => growth.observe(document.body));
  else if (page.url.hash) addEventListener("load", scrollToHash);
  for (const name of ["wheel", "pointerdown", "keydown"]) addEventListener(name, () => growth.disconnect());
  addEventListener("scroll", () => tellShell({ scroll: [scrollX, scrollY] }));
}

export function navigate(address: string, replaces = false): void {
  const [url, oldURL] = [serverUrl(address), page.url.href];
  if (!url) console.warn(`A preview cannot leave its server for ${address}.`);
  else if (!url.href.includes("#") || withoutHash(url) !== withoutHash(page.url))
    tellShell({ visit: { url: url.href, method: "GET", headers: [ACCEPT] }, replaces });
  else {
    moveTo(url, replaces);
    scrollToHash();
    if (url.href !== oldURL) dispatchEvent(new HashChangeEvent("hashchange", { oldURL, newURL: url.href }));
  }
}

async function submit(form: HTMLFormElement, submitter?: HTMLElement | null): Promise<void> {
  const setting = (name: string): string => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? "";
  const url = serverUrl(setting("action") || page.url.href);
  if (!url) return navigate(setting("action"));
  const fields = new FormData(form, submitter);
  const query = new URLSearchParams(
    Array.from(fields, ([name, value]) => [
      name,
      typeof value === "string" ? value.replace(/\r?\n/g, "\r\n") : value.name,
    ]),
  );
  if (!/^post$/i.test(setting("method"))) return navigate(withoutHash(Object.assign(url, { search: query })));
  const isMultipart = /^multipart\/form-data$/i.test(setting("enctype"));
  const headers: [string, string][] = isMultipart
    ? [ACCEPT]
    : [ACCEPT, ["content-type", "application/x-www-form-urlencoded"]];
  tellShell({ visit: await callOf(new Request(url, { method: "POST", headers, body: isMultipart ? fields : query })) });
}

const virtualLocation: object = new Proxy(
  {
    assign: (address: string): void => navigate(address),
    replace: (address: string): void => navigate(address, true),
    reload: (): void => tellShell({ go: 0 }),
    toString: (): string => page.url.href,
  },
  {
    get: (methods, name): unknown => Reflect.get(Object.hasOwn(methods, name) ? methods : page.url, name),
    set(_methods, name, value): boolean {
      navigate(name === "href" ? value : Object.assign(new URL(page.url), { [name]: value }).href);
      return true;
    },
  },
);

function holder(owner: object): object {
  return new Proxy(owner, {
    get: (_owner, name): unknown => (name === "location" ? virtualLocation : Reflect.get(owner, name)),
    set: (_owner, _name, address): boolean => Reflect.set(virtualLocation, "href", address),
  });
}

/** For location-uses.ts. Any other value comes back as it is. A script's `(a, b).location` gives it two. */
export function standInFor(...values: unknown[]): unknown {
  const value = values[values.length - 1];
  if (value === location) return virtualLocation;
  return value === window || value === document ? holder(value as object) : value;
}

/** Listens last, on the window, so that the page's own handlers can prevent each of these first. */
export function catchNavigation(): void {
  const whenLast = <Name extends "click" | "submit">(name: Name, handle: (event: WindowEventMap[Name]) => void): void =>
    addEventListener(
      name,
      () => addEventListener(name, (event) => event.defaultPrevented || handle(event), { once: true }),
      true,
    );
  whenLast("click", (event) => {
    const link = event
      .composedPath()
      .find((target) => target instanceof Element && target.matches("a[href], area[href]")) as Element | undefined;
    const address = link?.getAttribute("href");
    if (typeof address !== "string" || /^\s*javascript:/i.test(address)) return;
    event.preventDefault();
    navigate(address);
  });
  whenLast("submit", (event) => {
    if ((event.target as Element).getAttribute("method") === "dialog") return;
    event.preventDefault();
    void submit(event.target as HTMLFormElement, event.submitter);
  });
  HTMLFormElement.prototype.submit = function (this: HTMLFormElement): void {
    void submit(this);
  };
  const replaceState = history.replaceState.bind(history);
  if (visit.entry.state !== undefined) replaceState(visit.entry.state, "");
  const change =
    (replaces: boolean) =>
    (state: unknown, _title: string, address?: string | URL | null): void => {
      replaceState(state, "");
      moveTo(serverUrl(String(address ?? page.url)) ?? page.url, replaces);
    };
  const go = (steps = 0): void => tellShell({ go: steps });
  Object.assign(history, {
    pushState: change(false),
    replaceState: change(true),
    go,
    back: () => go(-1),
    forward: () => go(1),
  });
}
