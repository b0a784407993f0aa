// WebRTC sends packets to any address, and no browser lets a policy forbid it. So the page must never get hold of
// `RTCPeerConnection`. Deleting it is not enough, since each new global object has its own. A page with no origin
// cannot reach into its frames, and the shell's policy lets them load nothing, which leaves it two ways to run a script
// in a new global: a frame's `srcdoc`, and a `javascript:` address, in a frame or as its own next document.
//
// Trusted Types close both. The browser passes every string that may become markup or script through one default
// policy, and allows no second policy. The page can replace any built-in function, so the policy calls none.

type Rule = (text: string, type: string, sink: string) => string;
type Rules = Partial<Record<"createHTML" | "createScript" | "createScriptURL", Rule>>;

interface PolicyFactory {
  createPolicy(name: string, rules?: Rules): unknown;
}

const POLICY = "require-trusted-types-for 'script'; trusted-types default";
/** XSLT makes elements, with any attributes, that no policy sees. */
const FORBIDDEN = /^((webkit|moz)?RTC|XSLTProcessor$)/;

const later = setTimeout.bind(globalThis);
const decode = decodeURIComponent;

/** With `mayGoOn`, a text that ends in the middle of the word has it too. */
function hasAt(text: string, at: number, lower: string, upper: string, mayGoOn: boolean): boolean {
  for (let index = 0; index < lower.length; index++) {
    if (at + index === text.length) return mayGoOn;
    if (text[at + index] !== lower[index] && text[at + index] !== upper[index]) return false;
  }
  return true;
}

/** A character reference reads as the letter in text and in values, but not in an attribute's name. */
function withoutSrcdoc(text: string, _type: string, sink: string): string {
  if (sink === "HTMLIFrameElement srcdoc") return "";
  let safe = "";
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    // What one `document.write` begins, the next can finish.
    const isName =
      (character === "s" || character === "S") && hasAt(text, at, "srcdoc", "SRCDOC", sink === "Document write");
    // In XML, an entity can spell the name.
    const isEntity = character === "<" && hasAt(text, at, "<!ENTITY", "<!ENTITY", false);
    safe += isName ? (character === "s" ? "&#115;" : "&#83;") : isEntity ? "&lt;" : character;
  }
  return safe;
}

/** A `javascript:` address still runs, but as a timer's code, whose value goes nowhere. */
function withoutValue(code: string, _type: string, sink: string): string {
  if (sink !== "Location href") return code;
  try {
    later(decode(code));
  } catch {
    later(code);
  }
  return "void 0";
}

/** For a script in the page's markup, where a character reference would not be read: the same name, spelt otherwise. */
export const escapeInScript = (code: string): string =>
  code.replace(/s(?=rcdoc)/gi, (letter) => (letter === "s" ? "\\u0073" : "\\u0053"));

/** Call it before any of the page's own code runs. */
export function removeWebRtc(): void {
  for (const name of Object.getOwnPropertyNames(globalThis))
    if (FORBIDDEN.test(name)) Reflect.deleteProperty(globalThis, name);
  const factory = Reflect.get(globalThis, "trustedTypes") as PolicyFactory | undefined;
  if (!factory) return;
  document.head.append(
    Object.assign(document.createElement("meta"), { httpEquiv: "Content-Security-Policy", content: POLICY }),
  );
  factory.createPolicy("default", {
    createHTML: withoutSrcdoc,
    createScript: withoutValue,
    createScriptURL: (url) => url,
  });
  const prototype = Object.getPrototypeOf(factory) as PolicyFactory;
  // With the policy itself, the page could name any sink that it liked.
  Reflect.deleteProperty(prototype, "defaultPolicy");
  // Lit, Vue, Svelte and others make a policy of their own. Theirs give plain strings, which then meet ours.
  prototype.createPolicy = (name, rules): unknown => ({ name, ...rules });
}
