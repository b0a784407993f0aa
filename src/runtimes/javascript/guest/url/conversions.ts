import { invalidArgType, nodeError } from "../core/errors.ts";
import { loadBuiltin } from "../core/lazy.ts";
import { validateString } from "../core/validate.ts";
import { missingArgs } from "../util/validate.ts";
import { toUsv } from "../web/interface.ts";
import { escapeAscii } from "./percent.ts";
import { decodeLabel } from "./punycode.ts";
import { URL as OwnUrl, urlService } from "./whatwg.ts";

// Not the global, which a program may have overwritten with an address of its own.
const URL = OwnUrl as unknown as typeof globalThis.URL;

export function domainToASCII(...args: unknown[]): string {
  if (args.length === 0) throw missingArgs("domain");
  return urlService.parse(`ws://${toUsv(args[0])}`, undefined)?.hostname ?? "";
}

export const domainToUnicode = (...args: unknown[]): string =>
  domainToASCII(...args)
    .split(".")
    .map(decodeLabel)
    .join(".");

export function fileURLToPath(given: string | URL): string {
  const url = typeof given === "string" ? new URL(given) : given;
  if (!url?.href || !url.protocol) throw invalidArgType("path", "of type string or an instance of URL", given);
  if (url.protocol !== "file:") throw nodeError(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  if (url.hostname) {
    throw nodeError(TypeError, "ERR_INVALID_FILE_URL_HOST", 'File URL host must be "localhost" or empty on linux');
  }
  if (/%2f/i.test(url.pathname)) {
    throw nodeError(TypeError, "ERR_INVALID_FILE_URL_PATH", "File URL path must not include encoded / characters");
  }
  return decodeURIComponent(url.pathname);
}

export function pathToFileURL(path: unknown): URL {
  validateString(path, "path");
  const resolved = loadBuiltin<typeof import("node:path")>("path").resolve(path);
  const slash = path.endsWith("/") && resolved !== "/" ? "/" : "";
  return new URL(`file://${resolved.replace(/[\t\n\r %\\?#[\]^|~]/g, escapeAscii)}${slash}`);
}

export function urlToHttpOptions(url: URL): object {
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = url;
  return Object.assign(
    Object.create(null),
    url,
    {
      protocol,
      hostname: hostname?.replace(/^\[|\]$/g, ""),
      hash,
      search,
      pathname,
      path: `${pathname || ""}${search || ""}`,
      href,
    },
    port !== "" && { port: Number(port) },
    (username || password) && { auth: `${decodeURIComponent(username)}:${decodeURIComponent(password)}` },
  );
}

export function formatWhatwg(url: URL, { auth = true, fragment = true, search = true, unicode = false } = {}): string {
  const copy = Object.assign(
    new URL(url.href),
    !auth && { username: "", password: "" },
    !fragment && { hash: "" },
    !search && { search: "" },
  );
  return unicode ? copy.href.replace(copy.hostname, domainToUnicode) : copy.href;
}
