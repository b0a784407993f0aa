import {
  type Call,
  type Entry,
  type Hello,
  type KeptModule,
  RELOAD,
  type Session,
  type Visit,
  type Welcome,
  type Wish,
} from "./protocol.ts";

/** Without allow-same-origin, allow-popups or allow-top-navigation. */
const SANDBOX = "allow-scripts allow-forms allow-modals";
/** It takes a script from the shell alone: another preview's page can post to it too. */
const LOADER = `<!doctype html><script>
onmessage = (event) => { if (event.source === parent) { onmessage = null; visit = event; (0, eval)(event.data.script) } };
parent.postMessage({ isEmpty: true }, "*")</script>`;
const ACCEPT = [["accept", "text/html,*/*;q=0.8"]] as const;
const MAX_KEPT_BYTES = 32_000_000;

const token = document.documentElement.dataset.token as string;
const modules = new Map<string, KeptModule>();
let keptBytes = 0;
let session: Session | undefined;
let frame: HTMLIFrameElement | undefined;
/** Set until the frame has asked for its page. */
let fill: (() => void) | undefined;
let latest: MessagePort | undefined;

function note(kept: Session, entry: Entry, replaces: boolean | undefined): void {
  if (!replaces) kept.entries.length = ++kept.at;
  kept.entries[kept.at] = entry;
}

/** With no call, it shows the history's current entry. */
function show(call?: Call): void {
  const { port1, port2 } = new MessageChannel();
  latest = port1;
  port1.onmessage = ({ data: welcome }: MessageEvent<Welcome>): void => {
    if (latest !== port1) return;
    session ??= welcome.session;
    const { entries, at, storages } = session;
    const entry = entries[at] as Entry;
    const { script, isHeard } = welcome;
    const visit: Visit = {
      script,
      isHeard,
      storages,
      modules,
      entry,
      call: call ?? { url: entry.url, method: "GET", headers: ACCEPT },
    };
    const next = Object.assign(document.createElement("iframe"), {
      sandbox: SANDBOX,
      srcdoc: LOADER,
      title: "Preview",
    });
    fill = (): void => next.contentWindow?.postMessage(visit, "*", [port1]);
    frame = next;
    document.body.replaceChildren(next);
  };
  parent.postMessage({ sandglassPreview: token } satisfies Hello, "*", [port2]);
}

function keep(url: string, module: KeptModule): void {
  keptBytes += module.code.size - (modules.get(url)?.code.size ?? 0);
  modules.delete(url);
  modules.set(url, module);
  for (const [oldest, { code }] of modules) {
    if (keptBytes <= MAX_KEPT_BYTES) return;
    modules.delete(oldest);
    keptBytes -= code.size;
  }
}

function grant(wish: Wish, kept: Session): void {
  if ("storages" in wish) kept.storages = wish.storages;
  else if ("scroll" in wish) note(kept, { ...(kept.entries[kept.at] as Entry), scroll: wish.scroll }, true);
  else if ("at" in wish) note(kept, wish.at, wish.replaces);
  else if ("visit" in wish) {
    note(kept, { url: wish.visit.url }, wish.replaces);
    show(wish.visit);
  } else if ("go" in wish && kept.entries[kept.at + wish.go]) {
    kept.at += wish.go;
    show();
  }
  parent.postMessage({ sandglassPreview: token, session: kept } satisfies Hello, "*");
}

self.onmessage = ({ source, data }: MessageEvent<Wish | typeof RELOAD>): void => {
  if (data === RELOAD && source === parent) show();
  if (data === RELOAD || source !== frame?.contentWindow || !session) return;
  if ("keep" in data) keep(data.keep, data.module);
  else if ("isEmpty" in data) {
    // A second time, the browser itself has reloaded the frame.
    (fill ?? show)();
    fill = undefined;
  } else grant(data, session);
};

show();
