import { get, serverUrl } from "./link.ts";

// A <use> can point only into its own origin, and the page has none. So the other file's drawings join the page.

const XLINK = "http://www.w3.org/1999/xlink";
const OUT_OF_SIGHT = "position: absolute; width: 0; height: 0; overflow: hidden";

/** For each file, what its ids start with in the page. */
const prefixes = new Map<string, Promise<string>>();

async function include(url: URL, prefix: string): Promise<string> {
  const response = await get(url).catch(() => undefined);
  if (!response?.ok) return prefix;
  const sheet = new DOMParser().parseFromString(await response.text(), "image/svg+xml").documentElement;
  for (const element of [sheet, ...sheet.querySelectorAll("*")]) {
    for (const attribute of element.attributes) {
      const { localName, value } = attribute;
      if (localName === "id") attribute.value = prefix + value;
      else if (localName === "href") attribute.value = value.replace(/^#/, `#${prefix}`);
      else attribute.value = value.replace(/url\(\s*["']?#/g, `$&${prefix}`);
    }
  }
  // Not `display: none`, under which gradients and clips do not apply.
  const holder = Object.assign(document.createElement("div"), { ariaHidden: "true", style: OUT_OF_SIGHT });
  holder.append(sheet);
  document.documentElement.append(holder);
  return prefix;
}

export async function localizeUse(use: Element): Promise<void> {
  const attribute = use.getAttributeNode("href") ?? use.getAttributeNodeNS(XLINK, "href");
  const address = attribute?.value ?? "#";
  // One in the page's first markup is seen again once that is written.
  const url = address.startsWith("#") || use.ownerDocument !== document ? undefined : serverUrl(address);
  if (!attribute || !url) return;
  const id = url.hash.slice(1);
  url.hash = "";
  if (!prefixes.has(url.href)) prefixes.set(url.href, include(url, `sprite${prefixes.size}-`));
  const prefix = await prefixes.get(url.href);
  if (attribute.value === address) attribute.value = `#${prefix}${id}`;
}
