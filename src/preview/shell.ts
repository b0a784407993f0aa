import type { Call, Hello, Storages, Visit, Welcome, Wish } from "./protocol.ts";

/** Without allow-same-origin, allow-popups or allow-top-navigation. */
const SANDBOX = "allow-scripts allow-forms allow-modals";
const LOADER =
  "<!doctype html><script>onmessage = (event) => { onmessage = null; visit = event; (0, eval)(event.data.script) }</script>";

const token = document.documentElement.dataset.token as string;
const visited: string[] = [];
let at = -1;
let frame: HTMLIFrameElement | undefined;
let storages: Storages = { localStorage: [], sessionStorage: [] };

function note(url: string, replaces: boolean | undefined): void {
  if (!replaces) visited.length = ++at;
  visited[at] = url;
}

function show(call: Call | undefined): void {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = ({ data: { script, url } }: MessageEvent<Welcome>): void => {
    const next = Object.assign(document.createElement("iframe"), {
      sandbox: SANDBOX,
      srcdoc: LOADER,
      title: "Preview",
    });
    if (!call) note(url, false);
    const visit: Visit = { script, storages, call: call ?? { url, method: "GET", headers: [] } };
    next.addEventListener("load", () => next.contentWindow?.postMessage(visit, "*", [port1]), { once: true });
    frame = next;
    document.body.replaceChildren(next);
  };
  parent.postMessage({ sandglassPreview: token } satisfies Hello, "*", [port2]);
}

self.onmessage = ({ source, data: wish }: MessageEvent<Wish>): void => {
  if (source !== frame?.contentWindow) return;
  if ("storages" in wish) storages = wish.storages;
  else if ("at" in wish) note(wish.at, wish.replaces);
  else if ("visit" in wish) {
    note(wish.visit.url, wish.replaces);
    show(wish.visit);
  } else if (visited[at + wish.go]) {
    at += wish.go;
    show({ url: visited[at] as string, method: "GET", headers: [] });
  }
};

show(undefined);
