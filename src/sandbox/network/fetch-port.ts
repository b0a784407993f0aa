import { SandboxError } from "../../errors.ts";
import {
  encodeChunk,
  encodeHead,
  type Head,
  type Header,
  hasNoBody,
  MessageReader,
  valuesOf,
} from "../../http/message.ts";
import { MAX_REDIRECTS, redirectOf } from "../../http/redirect.ts";
import { NO_AUDIENCE } from "../../protocol/exchange.ts";
import { DEFAULT_LIMITS } from "../../protocol/limits.ts";
import type { RelaySpec } from "../../protocol/messages.ts";
import { invalid } from "../options/arguments.ts";
import { CommandJob, type JobWiring } from "../run/command-job.ts";
import type { JobHost } from "../run/job-host.ts";

const UNLIMITED = Number.POSITIVE_INFINITY;
/** The relay waits once this much of a body has not been read. */
const UNREAD_BYTES = 2 ** 20;

export interface Outgoing {
  readonly method: string;
  readonly url: URL;
  readonly headers: readonly Header[];
  readonly body: Uint8Array | ReadableStream<Uint8Array> | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Asks to go on in another protocol. The request's body, and that of a 101, are then that protocol's bytes. */
  readonly upgrade?: string | undefined;
}

/** A response as the server sent it. A browser's own `Response` would hide its cookies. */
export interface Incoming {
  readonly head: Head;
  readonly body: ReadableStream<Uint8Array<ArrayBuffer>>;
}

async function* requestBytes({ method, url, headers, body, upgrade }: Outgoing): AsyncGenerator<Uint8Array> {
  const framing: Header[] = upgrade
    ? [["upgrade", upgrade]]
    : body instanceof Uint8Array
      ? [["content-length", String(body.length)]]
      : body
        ? [["transfer-encoding", "chunked"]]
        : [];
  const own: Header[] = valuesOf(headers, "host").length > 0 ? [] : [["host", url.host]];
  const given = headers.filter(([name]) => !/^(connection|content-length|transfer-encoding)$/i.test(name));
  yield encodeHead({
    start: [method, url.pathname + url.search, "HTTP/1.1"],
    headers: [...own, ...given, ...framing, ["connection", upgrade ? "Upgrade" : "close"]],
  });
  if (body instanceof Uint8Array) yield body;
  else if (body) {
    const reader = body.getReader();
    for (let next = await reader.read(); !next.done; next = await reader.read())
      if (next.value.length > 0) yield upgrade ? next.value : encodeChunk(next.value);
    if (!upgrade) yield encodeChunk(new Uint8Array(0));
  }
}

/** One request and its response, through a relay in the sandbox's worker. */
export function exchange(host: JobHost, port: number, request: Outgoing): Promise<Incoming> {
  const limits = { ...DEFAULT_LIMITS, timeoutMs: UNLIMITED, maxOutputBytes: UNLIMITED };
  const spec: RelaySpec = {
    kind: "relay",
    port,
    cwd: "/",
    env: {},
    limits,
    allowed: [],
    secretNames: [],
    functionNames: [],
    audience: NO_AUDIENCE,
    runtimes: [],
  };
  const reader = new MessageReader("response");
  reader.expectsNoBody = request.method === "HEAD";
  return new Promise((resolve, reject) => {
    let controller!: ReadableStreamDefaultController<Uint8Array<ArrayBuffer>>;
    let [hasHead, isOver, isUpgraded] = [false, false, false];
    let onPull = (): void => {};
    const finish = (error?: unknown): void => {
      if (isOver) return;
      isOver = true;
      run.stop();
      if (error === undefined) controller.close();
      else controller.error(error);
      reject(error);
    };
    const broken = (why: string): SandboxError =>
      new SandboxError("unavailable", `The server on port ${port} gave no whole response: ${why}.`, {
        hint: "See its logs.",
      });
    const body = new ReadableStream<Uint8Array<ArrayBuffer>>(
      {
        start(given): void {
          controller = given as typeof controller;
        },
        pull: () => onPull(),
        cancel(): void {
          isOver = true;
          run.stop();
        },
      },
      new ByteLengthQueuingStrategy({ highWaterMark: UNREAD_BYTES }),
    );
    const take = (bytes: Uint8Array): void => {
      if (isUpgraded) {
        if (bytes.length === 0) finish();
        else if (!isOver) controller.enqueue(bytes.slice());
        return;
      }
      try {
        reader.push(bytes);
        for (let part = reader.next(); part && !isOver; part = reader.next()) {
          if ("data" in part) controller.enqueue(part.data.slice());
          else if ("end" in part) hasHead && finish();
          else if (request.upgrade && part.head.start[1] === "101") {
            isUpgraded = true;
            resolve({ head: part.head, body });
            for (const rest of reader.takeRest()) take(rest);
            return;
          } else if (Number(part.head.start[1]) >= 200) {
            hasHead = true;
            resolve({ head: part.head, body });
          }
        }
      } catch (error) {
        finish(broken((error as Error).message.toLowerCase()));
      }
    };
    const wiring: JobWiring = {
      stdin: requestBytes(request),
      signal: request.signal,
      output: {
        room: UNLIMITED,
        append: ({ bytes }) => take(bytes),
        whenTaken: () => ((controller.desiredSize ?? 0) > 0 ? undefined : new Promise((taken) => (onPull = taken))),
        close(): void {},
        summary: () => ({ stdout: "", stderr: "", output: "", truncated: false }),
      },
    };
    // With the disk alone: a response is neither masked nor logged, and waits for no save.
    const run = host.launch(({ disk }) => new CommandJob(spec, { disk }, wiring));
    run.result.then(({ exitCode }) => {
      if (exitCode === 0) take(new Uint8Array(0));
      finish(request.signal?.aborted ? request.signal.reason : broken("the connection was closed"));
    }, finish);
  });
}

async function outgoingOf(url: URL, init: RequestInit): Promise<Outgoing> {
  try {
    const stream = init.body instanceof ReadableStream ? init.body : undefined;
    if (stream?.locked) throw new TypeError("its body is being read.");
    // Firefox's Request would turn a stream into the text "[object ReadableStream]".
    const request = new Request(url, { method: init.method, body: stream ? new Uint8Array(0) : init.body });
    // A Request would drop the headers that a page may not set, such as Cookie.
    const headers = new Headers(init.headers);
    const type = request.headers.get("content-type");
    if (type && !headers.has("content-type")) headers.set("content-type", type);
    const hasBody = init.body !== undefined && init.body !== null;
    const body = stream ?? (hasBody ? new Uint8Array(await request.arrayBuffer()) : undefined);
    return { method: request.method, url, headers: [...headers], body, signal: init.signal ?? undefined };
  } catch (cause) {
    throw new SandboxError("invalid_argument", `That is no valid request: ${(cause as Error).message}`, {
      hint: "Pass what fetch() takes.",
      cause,
    });
  }
}

export function decoded({ head, body }: Incoming): ReadableStream<Uint8Array<ArrayBuffer>> {
  const [encoding] = valuesOf(head.headers, "content-encoding");
  return encoding === "gzip" || encoding === "deflate" ? body.pipeThrough(new DecompressionStream(encoding)) : body;
}

export function urlOf(port: number, path: unknown): URL {
  if (typeof path !== "string" || /^[a-z][a-z\d+.-]*:/i.test(path))
    throw invalid("path", "a path such as /index.html", path);
  return new URL(`http://localhost:${port}/${path.replace(/^\//, "")}`);
}

/** Follows redirects within the port, and gives any other as it came. */
export async function follow(
  first: Outgoing,
  mode: RequestRedirect | undefined,
  send: (request: Outgoing) => Promise<Incoming>,
): Promise<[Outgoing, Incoming]> {
  for (let [request, redirects] = [first, 0]; ; redirects++) {
    const incoming = await send(request);
    const status = Number(incoming.head.start[1]);
    const next = mode === "manual" ? undefined : redirectOf(request, status, incoming.head.headers);
    const refusal =
      status > 599
        ? `has the status ${status}`
        : next && mode === "error"
          ? "is a redirect"
          : redirects > MAX_REDIRECTS
            ? "redirects without end"
            : undefined;
    if (!refusal && (next?.url.origin !== first.url.origin || next.body instanceof ReadableStream))
      return [request, incoming];
    await incoming.body.cancel().catch(() => {});
    if (refusal)
      throw new SandboxError("unavailable", `The response from ${first.url.host} ${refusal}.`, {
        hint: "See the server's code.",
      });
    request = next as Outgoing;
  }
}

export async function fetchPort(host: JobHost, port: number, path: unknown, init: RequestInit): Promise<Response> {
  const first = await outgoingOf(urlOf(port, path), init);
  const [last, incoming] = await follow(first, init.redirect, (request) => exchange(host, port, request));
  const [[, code, statusText], headers] = [incoming.head.start, incoming.head.headers as [string, string][]];
  const status = Number(code);
  const isEmpty = hasNoBody(status) || status === 205 || last.method === "HEAD";
  return Object.defineProperties(new Response(isEmpty ? null : decoded(incoming), { status, statusText, headers }), {
    headers: { value: new Headers(headers) },
    url: { value: last.url.href },
    redirected: { value: last !== first },
  });
}
