// The first module of every page that devserver serves: it applies styles, follows edits and shows build errors.

const OVERLAY_STYLE = `
  :host { all: initial }
  div { position: fixed; inset: 0; z-index: 2147483647; overflow: auto; padding: 24px; background: #1c1917f7;
    color: #fafaf9; font: 14px/1.5 ui-monospace, Menlo, Consolas, monospace }
  h2 { margin: 0; color: #7dd3fc; font: inherit; overflow-wrap: anywhere }
  p { margin: 4px 0 12px; color: #fca5a5; font-weight: bold; white-space: pre-wrap; overflow-wrap: anywhere }
  pre { margin: 0 0 24px; font: inherit; overflow: auto; tab-size: 2 }
  button { float: right; margin-left: 12px; padding: 2px 10px; border: 1px solid #78716c; border-radius: 4px;
    background: none; color: inherit; font: inherit; cursor: pointer }`;

const state = new URLSearchParams(document.querySelector("meta[name=devserver]")?.content);
const sheets = new Map();
const linked = new Set();
let overlay;

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

export function setStyles(address, css) {
  if (!sheets.has(address)) sheets.set(address, document.head.appendChild(make("style")));
  sheets.get(address).textContent = css;
}

export function linkStyles(href) {
  if (!linked.has(href)) document.head.append(make("link", { rel: "stylesheet", href }));
  linked.add(href);
}

/** What `import * as` gives for a CommonJS module's exports. */
export function namespaceOf(exports) {
  if (exports?.__esModule && "default" in exports) return exports;
  const isObject = Object(exports) === exports;
  // Through the prototype, so that a name which it inherits or gets later is found too.
  const namespace = Object.create(isObject ? exports : null);
  for (const name of [...(isObject ? Object.keys(exports) : []), "default"])
    Object.defineProperty(namespace, name, {
      get: () => (name === "default" ? exports : exports[name]),
      enumerable: true,
      configurable: true,
    });
  return namespace;
}

function show(problems) {
  overlay?.remove();
  if (problems.length === 0) return;
  const panel = make("div", { role: "alert" });
  panel.append(make("button", { textContent: "Close", onclick: () => overlay.remove() }));
  for (const { place, message, excerpt } of problems)
    panel.append(
      make("h2", { textContent: place }),
      make("p", { textContent: message }),
      make("pre", { textContent: excerpt }),
    );
  overlay = make("devserver-overlay");
  overlay.attachShadow({ mode: "open" }).append(make("style", { textContent: OVERLAY_STYLE }), panel);
  document.body.append(overlay);
}

function onEvent({ data }) {
  const { reload, problems = [], styles = [] } = JSON.parse(data);
  // A sheet that the page links to, or that belongs to a module which has not run yet, is not ours to replace.
  if (reload || styles.some(([address]) => !sheets.has(address))) {
    location.reload();
    return;
  }
  for (const [address, css] of styles) setStyles(address, css);
  for (const { place, message } of problems) console.error(`${place && `${place}: `}${message}`);
  show(problems);
}

// An import of a name that is not exported is found only by the browser, and would leave a blank page.
addEventListener("error", ({ error, filename, lineno }) => {
  if (!(error instanceof SyntaxError && /export|binding/i.test(error.message))) return;
  const file = filename.startsWith("http") ? decodeURIComponent(new URL(filename).pathname.slice(1)) : "";
  show([{ place: file && `${file}:${lineno}`, message: error.message, excerpt: "" }]);
});

new EventSource(`/@devserver/events?${state}`).onmessage = onEvent;
