import { FIELD_VALUE, type Header, TOKEN } from "../../http/message.ts";
import { basicAuthentication, type HttpRequest } from "../kit/http.ts";
import { Failure, UsageFailure } from "../kit/messages.ts";
import type { Options } from "../kit/options.ts";
import { asBytes, decode } from "../kit/text.ts";
import { type Body, baseName } from "./body.ts";

/** A failure with one of curl's numbers, which is also its exit code. */
export const numbered = (code: number, message: string): Failure => new Failure(`(${code}) ${message}`, code);

function urlOf(text: string, options: Options): URL {
  if (!options.has("g") && /\{.*\}|\[\w+-\w+(:\d+)?\]/.test(text))
    throw numbered(3, "sets and ranges in a URL are not supported; -g sends it as it is");
  const whole = /^[a-z][\w+.-]*:\/\//i.test(text) ? text : `http://${text}`;
  // Chromium would escape a space in a host, where others refuse it.
  if (/\s/.test(whole) || !URL.canParse(whole)) throw numbered(3, "URL using bad/illegal format or missing URL");
  const url = new URL(whole);
  if (!/^https?:$/.test(url.protocol)) throw numbered(1, `Protocol "${url.protocol.slice(0, -1)}" not supported`);
  return url;
}

function impliedHeaders(options: Options, body: Body | undefined): Header[] {
  const [user, ...password] = options.get("u")?.split(":") ?? [];
  if (options.all("b").some((cookie) => !cookie.includes("=")))
    throw new UsageFailure("option -b: cookie files are not supported");
  const range = options.get("r");
  const headers: (readonly [string, string | undefined])[] = [
    ["User-Agent", options.get("A") ?? "curl (Sandglass)"],
    ["Accept", options.has("json") ? "application/json" : "*/*"],
    ["Referer", options.get("e")],
    ["Cookie", options.all("b").join(";")],
    ["Range", range && `bytes=${range}`],
    ["Content-Type", body?.type],
  ];
  if (user !== undefined) headers.push(basicAuthentication(user, password.join(":")));
  return headers.flatMap(([name, value]): Header[] => (value ? [[name, asBytes(value)]] : []));
}

/** `Name:` takes a header away, and `Name;` sends it empty. */
function headersOf(options: Options, body: Body | undefined): Header[] {
  const given = options.all("H").map((line) => {
    const [, name = "", separator, value = ""] = /^([^:;]*)([:;])(.*)$/s.exec(asBytes(line)) ?? [];
    if (!TOKEN.test(name) || !FIELD_VALUE.test(value)) throw new UsageFailure("option -H: needs 'Name: value'");
    return { name, value: value.trim(), isRemoved: separator === ":" && value.trim() === "" };
  });
  const names = new Set(given.map(({ name }) => name.toLowerCase()));
  return [
    ...impliedHeaders(options, body).filter(([name]) => !names.has(name.toLowerCase())),
    ...given.filter(({ isRemoved }) => !isRemoved).map(({ name, value }): Header => [name, value]),
  ];
}

export function requestOf(address: string, options: Options, given: Body | undefined): HttpRequest {
  const url = urlOf(address, options);
  const isQuery = options.has("G") && !options.has("T", "F");
  if (isQuery && given) url.search += (url.search ? "&" : "") + decode(given.bytes);
  const upload = options.get("T");
  if (upload && upload !== "-" && url.pathname.endsWith("/")) url.pathname += encodeURIComponent(baseName(upload));
  const body = isQuery ? undefined : given;
  if (body && options.has("I")) throw new UsageFailure("-I cannot send a body");
  const method = options.get("X") ?? (options.has("I") ? "HEAD" : (body?.method ?? "GET"));
  return { url, method, headers: headersOf(options, body), body: body?.bytes };
}
