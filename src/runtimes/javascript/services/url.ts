import type { ServiceContext } from "./service.ts";
import { billedText } from "./text/arguments.ts";
import { SETTABLE, type SettablePart } from "./url/parts.ts";

export type UrlParts = Record<SettablePart | "href" | "origin", string>;

export interface UrlService {
  /** Gives `undefined` for what is not a URL. */
  parse(input: string, base: string | undefined): UrlParts | undefined;
  change(href: string, part: SettablePart, value: string): UrlParts;
}

function partsOf(url: URL): UrlParts {
  // Browsers differ on the origin of a file.
  const parts = { href: url.href, origin: url.protocol === "file:" ? "null" : url.origin } as UrlParts;
  for (const part of SETTABLE) parts[part] = url[part];
  return parts;
}

export default function createUrlService(context: ServiceContext): UrlService {
  return {
    parse(input: string, base: string | undefined): UrlParts | undefined {
      const text = billedText(context, input);
      const baseText = base === undefined ? undefined : billedText(context, base);
      try {
        return partsOf(new URL(text, baseText));
      } catch {
        return undefined;
      }
    },

    change(href: string, part: SettablePart, value: string): UrlParts {
      if (!SETTABLE.includes(part)) throw new TypeError("No such part of a URL");
      const url = new URL(billedText(context, href));
      url[part] = billedText(context, value);
      return partsOf(url);
    },
  };
}
