import { host } from "#host";
import { type Allowed, canonicalHost, isAllowed, portOf, refusalOf } from "../../http/allow-list.ts";
import type { Header } from "../../http/message.ts";
import type { OutboundRequest, ResponsePart } from "../../protocol/messages.ts";

/** These describe one connection, or an encoding that `fetch` chooses and undoes by itself. */
const OWN_REQUEST_HEADERS =
  /^(host|connection|keep-alive|content-length|transfer-encoding|te|trailer|upgrade|expect|accept-encoding|proxy-.*)$/i;
const OWN_RESPONSE_HEADERS =
  /^(connection|keep-alive|content-length|transfer-encoding|content-encoding|trailer|upgrade)$/;
const NO_BYTES = new Uint8Array(0);

function describe(error: unknown): string {
  const { message, cause } = error as Error;
  if (!host.hasFrames)
    return (cause as Error | undefined)?.message || (cause as { code?: string } | undefined)?.code || message;
  return `the browser gave no reason (${message}). The host may be down, or may not allow this page through CORS`;
}

/** Makes one request of a guest's. It is the only place where one leaves the sandbox. */
export async function* fetchFor(
  request: OutboundRequest,
  allowed: readonly Allowed[],
  signal: AbortSignal,
): AsyncGenerator<ResponsePart> {
  try {
    // The worker has checked this too, but it runs hostile code.
    const url = new URL(request.url);
    const [name, port] = [canonicalHost(url.hostname) ?? "", portOf(url)];
    if (!/^https?:$/.test(url.protocol) || url.username || url.password || !isAllowed(allowed, name, port)) {
      return yield { failure: refusalOf(allowed, name, port) };
    }
    // In a browser a User-Agent of one's own would need the host's leave through CORS.
    const headers = request.headers.filter(
      ([key]) => !OWN_REQUEST_HEADERS.test(key) && !(host.hasFrames && /^user-agent$/i.test(key)),
    );
    const response = await fetch(url, {
      method: request.method,
      headers: headers as [string, string][],
      body: request.body.length > 0 ? (request.body as Uint8Array<ArrayBuffer>) : undefined,
      credentials: "omit",
      referrerPolicy: "no-referrer",
      // What the page has cached may have been fetched with its cookies.
      cache: "no-store",
      // The guest follows a redirect itself, so its target is checked as any other is.
      redirect: "manual",
      signal,
    });
    if (response.type === "opaqueredirect") {
      return yield {
        failure:
          "it answered with a redirect. A browser hides a redirect's target, so that cannot be checked against network: { allow }. Ask for the final address",
      };
    }
    const { status, statusText } = response;
    const isKept = ([key]: Header): boolean =>
      !OWN_RESPONSE_HEADERS.test(key) || (key === "content-length" && request.method === "HEAD");
    yield { status, statusText: statusText.replace(/[^ -~]/g, ""), headers: [...response.headers].filter(isKept) };
    const reader = response.body?.getReader();
    for (let next = await reader?.read(); next?.value; next = await reader?.read())
      if (next.value.length > 0) yield { data: next.value.slice() };
    yield { data: NO_BYTES };
  } catch (error) {
    yield { failure: describe(error) };
  }
}
