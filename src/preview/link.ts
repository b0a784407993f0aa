import type { Call, PageMessage, Reply, Visit, Wish } from "./protocol.ts";

const { data, ports } = (globalThis as unknown as { visit: MessageEvent<Visit> }).visit;
const embedder = ports[0] as MessagePort;

export const visit: Visit = data;

/** What the page would know by itself if it had an origin. */
export const page = { url: new URL(visit.call.url), cookie: "" };

export const tellShell = (wish: Wish): void => parent.postMessage(wish, "*");
export const tellEmbedder = (message: PageMessage): void => embedder.postMessage(message);

/** The address on the previewed server that this means, if it means one. */
export function serverUrl(address: string, base: string | URL = document.baseURI): URL | undefined {
  const url = URL.canParse(address, base) ? new URL(address, base) : undefined;
  if (url?.hostname === "127.0.0.1") url.hostname = "localhost";
  return url?.protocol === "http:" && url.origin === page.url.origin ? url : undefined;
}

/** Has the embedder make a request of the server. Gives the port on which it replies. */
export function open(request: Call): MessagePort {
  const { port1, port2 } = new MessageChannel();
  embedder.postMessage(request, [port2]);
  return port1;
}

export function call(request: Call, signal?: AbortSignal): Promise<Response> {
  const port = open(request);
  return new Promise((resolve, reject) => {
    let controller: ReadableStreamDefaultController | undefined;
    const cancel = (): void => {
      port.onmessage = null;
      port.postMessage("cancel");
    };
    const fail = (error: unknown): void => {
      reject(error);
      controller?.error(error);
      cancel();
    };
    if (signal?.aborted) fail(signal.reason);
    signal?.addEventListener("abort", () => fail(signal.reason));
    port.onmessage = ({ data: reply }: MessageEvent<Reply>): void => {
      if ("failure" in reply) fail(new TypeError(reply.failure));
      else if ("data" in reply) reply.data ? controller?.enqueue(reply.data) : controller?.close();
      else {
        const start = (given: ReadableStreamDefaultController): void => {
          controller = given;
        };
        const isEmpty = [204, 205, 304].includes(reply.status);
        const body = isEmpty ? null : new ReadableStream({ start, pull: () => port.postMessage("more"), cancel });
        const response = new Response(body, { ...reply, headers: reply.headers as [string, string][] });
        page.cookie = reply.cookie;
        resolve(
          Object.defineProperties(response, {
            url: { value: reply.url },
            redirected: { value: reply.url !== request.url },
          }),
        );
      }
    };
  });
}

export const get = (url: URL, ...headers: Call["headers"]): Promise<Response> =>
  call({ url: url.href, method: "GET", headers: [["accept", "*/*"], ...headers] });

export async function callOf(request: Request): Promise<Call> {
  const body = /^(GET|HEAD)$/.test(request.method) ? undefined : new Uint8Array(await request.arrayBuffer());
  return { url: request.url, method: request.method, headers: [...request.headers], body, redirect: request.redirect };
}
