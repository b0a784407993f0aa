import type { IncomingMessage } from "node:http";
import { type Header, hasNoBody } from "../../../../http/message.ts";
import { MAX_REDIRECTS, redirectOf } from "../../../../http/redirect.ts";
import { loadBuiltin } from "../core/lazy.ts";

interface Outgoing {
  readonly url: URL;
  readonly method: string;
  readonly headers: readonly Header[];
  readonly body: Uint8Array | undefined;
}

const failed = (cause: Error): TypeError =>
  new TypeError(`fetch failed: ${cause.message.replace(/^connect E\w+ \S+ /, "")}`, { cause });

function send({ url, method, headers, body }: Outgoing, signal: AbortSignal): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    if (!/^https?:$/.test(url.protocol)) throw failed(new Error(`unknown scheme ${url.protocol}`));
    const client = loadBuiltin<typeof import("node:http")>(url.protocol.slice(0, -1));
    const request = client.request(
      url,
      // A connection costs nothing here, and a server that closes should not have to wait for an idle one.
      {
        agent: false,
        method,
        signal,
        headers: { accept: "*/*", "user-agent": "node", ...Object.fromEntries(headers) },
      },
      resolve,
    );
    request.on("error", (error) => reject(signal.aborted ? signal.reason : failed(error))).end(body);
  });
}

function bodyOf(response: IncomingMessage, signal: AbortSignal): ReadableStream {
  const body = new ReadableStream({
    start(controller): void {
      response.on("data", (bytes: Uint8Array) => {
        controller.enqueue(new Uint8Array(bytes));
        // A body that nobody reads must not keep the process alive.
        if ((controller.desiredSize ?? 0) <= 0) response.pause().socket?.unref();
      });
      response.on("end", () => controller.close());
      response.on("error", (cause) =>
        controller.error(signal.aborted ? signal.reason : new TypeError("terminated", { cause })),
      );
    },
    pull: (): void => void response.resume().socket?.ref(),
    cancel: (): void => void response.removeAllListeners("data").removeAllListeners("end").destroy(),
  });
  const encoding = response.headers["content-encoding"];
  return encoding === "gzip" || encoding === "deflate" ? body.pipeThrough(new DecompressionStream(encoding)) : body;
}

export async function fetch(input: RequestInfo, init?: RequestInit): Promise<Response> {
  const request = new Request(input, init);
  const { signal, method } = request;
  signal.throwIfAborted();
  const body = request.body ? new Uint8Array(await request.arrayBuffer()) : undefined;
  let outgoing: Outgoing = { url: new URL(request.url), method, headers: [...request.headers], body };
  for (let redirects = 0; ; redirects++) {
    const incoming = await send(outgoing, signal);
    const { statusCode: status = 0, statusMessage: statusText, rawHeaders } = incoming;
    const headers = rawHeaders.flatMap((name, at): [string, string][] =>
      at % 2 ? [] : [[name, rawHeaders[at + 1] as string]],
    );
    const next: Outgoing | undefined =
      request.redirect === "manual" ? undefined : redirectOf(outgoing, status, headers);
    const isEmpty = next || hasNoBody(status) || status === 205 || method === "HEAD";
    if (isEmpty) incoming.destroy();
    if (!next) {
      const response = new Response(isEmpty ? null : bodyOf(incoming, signal), { status, statusText, headers });
      const facts = { type: "basic", url: outgoing.url.href.replace(/#.*/, ""), redirected: redirects > 0 };
      for (const [name, value] of Object.entries(facts)) Object.defineProperty(response, name, { value });
      return response;
    }
    if (request.redirect === "error") throw failed(new Error("unexpected redirect"));
    if (redirects === MAX_REDIRECTS) throw failed(new Error("redirect count exceeded"));
    outgoing = next;
  }
}
