import { get, serverUrl } from "./link.ts";
import { blobUrl, gather, named, rewrite, takeImportMap } from "./scripts.ts";
import { localizeUse } from "./sprites.ts";

/** The attributes that load something, by element. */
const LOADING: Readonly<Record<string, readonly string[]>> = {
  img: ["src", "srcset"],
  source: ["src", "srcset"],
  video: ["src", "poster"],
  audio: ["src"],
  track: ["src"],
  input: ["src"],
  image: ["href"],
  link: ["href"],
  script: ["src"],
};
const CSS_ADDRESS = /(@import\s+(?:url\(\s*)?|url\(\s*)("[^"]*"|'[^']*'|[^\s"');]+)/gi;
const DEEPEST_IMPORT = 8;
/** Loading this fails, so that the element hears of it as it would have. */
const BROKEN = "about:invalid";

const setAttribute = Element.prototype.setAttribute;
const loaded = new Map<string, Promise<string>>();

async function replaceAll(
  text: string,
  pattern: RegExp,
  replace: (match: RegExpExecArray) => Promise<string>,
): Promise<string> {
  const pieces = await Promise.all(Array.from(text.matchAll(pattern), replace));
  return text.replace(pattern, () => pieces.shift() as string);
}

function rewriteCss(css: string, base: string, depth = 0): Promise<string> {
  return replaceAll(css, CSS_ADDRESS, async ([all, before = "", quoted = ""]) => {
    const address = quoted.replace(/^["']|["']$/g, "");
    const url = address.startsWith("#") || depth > DEEPEST_IMPORT ? undefined : serverUrl(address, base);
    return url ? `${before}"${await (before.startsWith("@") ? styleSheet(url, depth + 1) : file(url))}"` : all;
  });
}

async function load(url: URL, convert: (response: Response) => Promise<string>): Promise<string> {
  const response = await get(url).catch(() => undefined);
  return response?.ok ? convert(response) : BROKEN;
}

function file(url: URL): Promise<string> {
  if (!loaded.has(url.href))
    loaded.set(
      url.href,
      load(url, async (response) => URL.createObjectURL(await response.blob()) + url.hash),
    );
  return loaded.get(url.href) as Promise<string>;
}

const styleSheet = (url: URL, depth = 0): Promise<string> =>
  load(url, async (response) =>
    blobUrl(await rewriteCss(await response.text(), response.url, depth), "text/css;charset=utf-8"),
  );

async function script({ type, ownerDocument }: HTMLScriptElement, url: URL): Promise<string> {
  const asScript = (code: string): string => blobUrl(code, "text/javascript;charset=utf-8");
  if (type !== "module")
    return load(url, async (response) => asScript(named(rewrite(await response.text(), url, false)[0], url.href)));
  await gather([url.href]);
  if (ownerDocument === document) document.head.append(...takeImportMap(document));
  return asScript(`import ${JSON.stringify(url.href)};`);
}

/** Undefined if the value names nothing on the server. */
function localValue(element: Element, name: string, value: string, base: string): Promise<string> | undefined {
  if (!LOADING[element.localName]?.includes(name) || !value) return undefined;
  if (name === "srcset") {
    const local = (address: string): Promise<string> | string =>
      serverUrl(address, base) ? file(serverUrl(address, base) as URL) : address;
    return /(blob|data):/.test(value)
      ? undefined
      : replaceAll(value, /(?<=^\s*|,\s*)[^\s,]+/g, async ([address]) => local(address));
  }
  const url = serverUrl(value, base);
  if (!url) return undefined;
  element.removeAttribute("integrity");
  if (element instanceof HTMLScriptElement) return script(element, url);
  if (!(element instanceof HTMLLinkElement)) return file(url);
  return element.relList.contains("stylesheet") ? styleSheet(url) : Promise.resolve(BROKEN);
}

/** Gives an element the server's files at addresses that it may load. */
export async function localize(element: Element, base: string): Promise<void> {
  const replace = async (
    old: string | null,
    next: Promise<string> | undefined,
    read: () => string | null,
    write: (value: string) => void,
  ): Promise<void> => {
    const value = await next;
    if (value !== undefined && value !== old && read() === old) write(value);
  };
  const attributes = [...(LOADING[element.localName] ?? []), "style"]
    .filter((name) => element.hasAttribute(name))
    .map((name) => {
      const old = element.getAttribute(name) as string;
      const next = name === "style" ? rewriteCss(old, base) : localValue(element, name, old, base);
      return replace(
        old,
        next,
        () => element.getAttribute(name),
        (value) => setAttribute.call(element, name, value),
      );
    });
  const css = element.localName === "style" ? element.textContent : null;
  const content = replace(
    css,
    css ? rewriteCss(css, base) : undefined,
    () => element.textContent,
    (value) => element.replaceChildren(value),
  );
  await Promise.all([...attributes, content, element.localName === "use" && localizeUse(element)]);
}

/** Does the same for what scripts add or change later. */
export function watchResources(): void {
  const latest = new WeakMap<Element, string>();
  /** Holds the address back until its file is here, so that the element hears of no failure first. */
  const set = (element: Element, name: string, value: string): void => {
    const key = `${name} ${value}`;
    latest.set(element, key);
    if (!LOADING[element.localName]?.includes(name) || name === "srcset" || !value || !serverUrl(value)) {
      setAttribute.call(element, name, value);
      return;
    }
    // A script may set `type` or `rel` after the address.
    queueMicrotask(() =>
      localValue(element, name, value, document.baseURI)?.then(
        (local) => latest.get(element) === key && setAttribute.call(element, name, local),
      ),
    );
  };
  Element.prototype.setAttribute = function (this: Element, name: string, value: unknown): void {
    if ((name === "src" || name === "href") && this.localName !== "use") set(this, name, String(value));
    else setAttribute.call(this, name, value as string);
  };
  for (const [{ prototype }, name] of [
    [HTMLImageElement, "src"],
    [HTMLScriptElement, "src"],
    [HTMLMediaElement, "src"],
    [HTMLLinkElement, "href"],
  ] as const) {
    Object.defineProperty(prototype, name, {
      set(this: Element, value: unknown): void {
        set(this, name, String(value));
      },
    });
  }
  new MutationObserver((records) => {
    const nodes = records.flatMap(({ target, addedNodes, type }) =>
      type === "attributes" || target.nodeName === "STYLE"
        ? [target]
        : [...addedNodes].flatMap((node) => [node, ...((node as Element).querySelectorAll?.("*") ?? [])]),
    );
    for (const node of nodes) if (node instanceof Element) void localize(node, document.baseURI);
  }).observe(document, {
    subtree: true,
    childList: true,
    attributeFilter: ["src", "href", "srcset", "style", "poster"],
  });
}
