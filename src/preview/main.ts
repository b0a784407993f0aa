import { call, page, tellShell, visit } from "./link.ts";
import { catchNavigation, keepScroll, navigate, standInFor } from "./navigation.ts";
import { reportToEmbedder } from "./reports.ts";
import { replaceRequests } from "./requests.ts";
import { localize, watchResources } from "./resources.ts";
import { bareSpecifiers, gather, importer, meta, prefetchModules, rewrite, takeImportMap } from "./scripts.ts";
import { replaceStorage } from "./storage.ts";
import { escapeInScript, removeWebRtc } from "./webrtc.ts";
import { PreviewWebSocket } from "./websocket.ts";

// Runs first in each previewed page, and then becomes that page. But for webrtc.ts, nothing here is a wall: the
// page can undo it all.

const CLASSIC_TYPE = /^((text|application)\/(java|ecma)script)?$/i;

function pageShowing(tag: string, properties: object): Document {
  const made = document.implementation.createHTMLDocument("");
  made.body.append(Object.assign(made.createElement(tag), properties));
  return made;
}

async function documentOf(response: Response): Promise<Document> {
  const type = response.headers.get("content-type") ?? "";
  if (type.startsWith("image/")) return pageShowing("img", { src: URL.createObjectURL(await response.blob()) });
  const text = new TextDecoder(/charset="?([\w-]+)/i.exec(type)?.[1]).decode(await response.arrayBuffer());
  const isHtml = type ? /html/i.test(type) : /^\s*</.test(text);
  return isHtml
    ? new DOMParser().parseFromString(text, "text/html")
    : pageShowing("pre", { textContent: text, style: "white-space: pre-wrap" });
}

async function prepareScripts(parsed: Document, base: URL): Promise<void> {
  for (const map of parsed.querySelectorAll("script[type=importmap]")) {
    Object.assign(bareSpecifiers, JSON.parse(map.textContent).imports);
    map.remove();
  }
  for (const element of parsed.querySelectorAll("*")) {
    for (const handler of element.attributes)
      if (handler.name.startsWith("on")) [handler.value] = rewrite(handler.value, base, false);
  }
  const inline = [...parsed.querySelectorAll<HTMLScriptElement>("script:not([src])")].filter(
    ({ type }) => type === "module" || CLASSIC_TYPE.test(type),
  );
  const imports = inline.flatMap((script) => {
    const [code, needed] = rewrite(script.text, base, script.type === "module");
    script.text = escapeInScript(code);
    return needed;
  });
  await gather(imports);
}

async function load(): Promise<Document> {
  const response = await call(visit.call);
  const away = response.headers.get("location");
  if (away && response.status >= 300 && response.status < 400)
    throw new Error(`A preview cannot follow a redirect to ${away}.`);
  page.url = Object.assign(new URL(response.url), { hash: page.url.hash });
  tellShell({ at: { ...visit.entry, url: page.url.href }, replaces: true });
  prefetchModules();
  const parsed = await documentOf(response);
  const own = parsed.querySelector("base[href]");
  const base = new URL(own?.getAttribute("href") ?? "", page.url);
  const tag = Object.assign(parsed.createElement("base"), { href: base.href });
  if (!own) tag.dataset.preview = "";
  const refresh = parsed.querySelector<HTMLMetaElement>("meta[http-equiv=refresh i]");
  const [, seconds, target] = /^\s*(\d+)(?:\W+url\s*=\s*['"]?([^'"]*))?/i.exec(refresh?.content ?? "") ?? [];
  if (seconds) setTimeout(() => navigate(target ?? page.url.href, true), Number(seconds) * 1000);
  // The page's own policy would refuse the blob addresses, and no policy governs a preconnect.
  for (const unwanted of parsed.querySelectorAll(
    "meta[http-equiv], link[rel*=preconnect i], link[rel*=prefetch i], link[rel*=preload i]",
  ))
    unwanted.remove();
  await prepareScripts(parsed, base);
  await Promise.all(Array.from(parsed.querySelectorAll("*"), (element) => localize(element, base.href)));
  parsed.head.prepend(tag, ...takeImportMap(parsed));
  return parsed;
}

function become(parsed: Document): void {
  removeWebRtc();
  // Opening a document forgets its listeners, so ours come after.
  document.open();
  Object.assign(globalThis, { __preview: { location: standInFor, importer, meta }, WebSocket: PreviewWebSocket });
  if (visit.isHeard) reportToEmbedder();
  catchNavigation();
  replaceRequests();
  replaceStorage();
  watchResources();
  keepScroll();
  document.write(`${parsed.doctype ? "<!doctype html>" : ""}${parsed.documentElement.outerHTML}`);
  document.close();
}

void load()
  .catch((error: Error) => pageShowing("pre", { textContent: error.message, style: "white-space: pre-wrap" }))
  .then(become);
