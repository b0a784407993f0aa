import { validateObject } from "../core/validate.ts";
import {
  domainToASCII,
  domainToUnicode,
  fileURLToPath,
  formatWhatwg,
  pathToFileURL,
  urlToHttpOptions,
} from "../url/conversions.ts";
import { formatLegacy, resolve, Url } from "../url/legacy.ts";
import { URLSearchParams } from "../url/search-params.ts";
import { URL } from "../url/whatwg.ts";

function parse(url: string | Url, parseQuery?: boolean, slashesMeanHost?: boolean): Url {
  return url instanceof Url ? url : new Url().parse(url, parseQuery, slashesMeanHost);
}

function format(url: string | Partial<Url>, options?: object): string {
  if (url instanceof URL && options) validateObject(options, "options");
  if (url instanceof URL) return formatWhatwg(url as never, options || undefined);
  return formatLegacy(typeof url === "string" ? parse(url) : url);
}

export default {
  Url,
  parse,
  resolve,
  resolveObject: (from: string | Url, to: string | Url): string | Url =>
    from ? parse(from, false, true).resolveObject(to) : to,
  format,
  URL,
  URLSearchParams,
  domainToASCII,
  domainToUnicode,
  pathToFileURL,
  fileURLToPath,
  urlToHttpOptions,
};
