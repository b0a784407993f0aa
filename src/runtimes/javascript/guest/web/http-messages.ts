import { Body } from "./body.ts";
import { defineInterface } from "./interface.ts";

export { FormData } from "./form-data.ts";
export { Headers } from "./headers.ts";

function absoluteUrl(input: unknown): string {
  try {
    return new URL(`${input}`).href;
  } catch (cause) {
    throw new TypeError(`Failed to parse URL from ${input}`, { cause });
  }
}

const REQUEST_DEFAULTS = {
  destination: "",
  referrer: "about:client",
  referrerPolicy: "",
  mode: "cors",
  credentials: "same-origin",
  cache: "default",
  redirect: "follow",
  integrity: "",
  keepalive: false,
  isReloadNavigation: false,
  isHistoryNavigation: false,
};

function defineReadOnly(target: object, fields: object): void {
  for (const [name, value] of Object.entries(fields))
    Object.defineProperty(target, name, { value, configurable: true });
}

export class Request extends Body {
  declare readonly method: string;
  declare readonly url: string;
  declare readonly signal: AbortSignal;

  constructor(input: unknown, init: RequestInit = {}) {
    const base = input instanceof Request ? input : undefined;
    const url = base?.url ?? absoluteUrl(input);
    const given = `${init.method ?? base?.method ?? "GET"}`;
    const method = /^(?:delete|get|head|options|post|put)$/i.test(given) ? given.toUpperCase() : given;
    const body = init.body ?? (base && Body.share(base)) ?? null;
    if (body !== null && (method === "GET" || method === "HEAD")) {
      throw new TypeError("Request with GET/HEAD method cannot have body.");
    }
    super(body, init.headers ?? base?.headers);
    const source = init.signal ?? base?.signal;
    defineReadOnly(this, { url, method, signal: AbortSignal.any(source ? [source] : []), duplex: "half" });
    for (const [name, fallback] of Object.entries(REQUEST_DEFAULTS)) {
      defineReadOnly(this, { [name]: Reflect.get(init, name) ?? Reflect.get(base ?? {}, name) ?? fallback });
    }
  }

  clone(): Request {
    return new Request(this);
  }
}

export class Response extends Body {
  declare readonly status: number;
  declare readonly statusText: string;
  declare readonly type: string;

  constructor(body: unknown = null, init: { status?: number; statusText?: string; headers?: object } = {}) {
    const status = Math.trunc(init.status ?? 200);
    if (!(status >= 200 && status <= 599)) {
      throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
    }
    if (body !== null && [204, 205, 304].includes(status)) {
      throw new TypeError(`Response constructor: Invalid response status code ${status}`);
    }
    super(body, init.headers);
    defineReadOnly(this, {
      status,
      statusText: `${init.statusText ?? ""}`,
      type: "default",
      url: "",
      redirected: false,
    });
  }

  static json(data: unknown, init?: ResponseInit): Response {
    const text = JSON.stringify(data);
    if (text === undefined) throw new TypeError("Value is not JSON serializable");
    return new Response(new Blob([text], { type: "application/json" }), init);
  }

  static redirect(url: unknown, status = 302): Response {
    if (![301, 302, 303, 307, 308].includes(status)) throw new RangeError(`Invalid status code ${status}`);
    return new Response(null, { status, headers: { location: absoluteUrl(url) } });
  }

  static error(): Response {
    const response = new Response();
    defineReadOnly(response, { status: 0, type: "error" });
    return response;
  }

  get ok(): boolean {
    return this.status >= 200 && this.status < 300;
  }

  clone(): Response {
    return this.type === "error" ? Response.error() : new Response(Body.share(this), this);
  }
}

defineInterface(Request, ["method", "url", "headers", ...Object.keys(REQUEST_DEFAULTS), "signal"]);
defineInterface(Response, ["status", "statusText", "headers", "body", "bodyUsed", "ok", "redirected", "type", "url"]);
