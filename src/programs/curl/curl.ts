import { bytesOfText } from "../../http/message.ts";
import { MAX_REDIRECTS, redirectOf } from "../../http/redirect.ts";
import type { Task } from "../../worker/syscalls.ts";
import { HttpExchange, type HttpRequest, NetworkFailure } from "../kit/http.ts";
import { Failure, strerror, UsageFailure } from "../kit/messages.ts";
import { type Options, parseCount } from "../kit/options.ts";
import { type Tool, utility } from "../kit/tool.ts";
import type { Writer } from "../kit/writer.ts";
import { baseName, bodyOf } from "./body.ts";
import { numbered, requestOf } from "./request.ts";

const OPTIONS =
  "A|user-agent= b|cookie= compressed D|dump-header= d|data|data-ascii= data-binary= data-raw= data-urlencode= " +
  "e|referer= F|form= f|fail fail-with-body G|get g|globoff H|header= I|head i|include json= L|location " +
  "m|max-time= max-redirs= N|no-buffer no-progress-meter O|remote-name o|output= r|range= S|show-error s|silent " +
  "T|upload-file= u|user= url= w|write-out= X|request=";
const [TIMED_OUT, HTTP_ERROR, CANNOT_WRITE, CANNOT_CONNECT, CANNOT_RECEIVE, TOO_MANY_REDIRECTS] = [
  28, 22, 23, 7, 56, 47,
];
const ESCAPES: Readonly<Record<string, string>> = { "\\n": "\n", "\\r": "\r", "\\t": "\t", "%%": "%" };

/** One URL's requests, redirects included. */
class Transfer {
  readonly #tool: Tool;
  readonly #options: Options;
  readonly #startedAt: number;
  readonly #maxMs: number;
  readonly #files = new Map<string, Writer>();
  #request: HttpRequest;
  #exchange: HttpExchange | undefined;
  #redirects = 0;
  #size = 0;

  constructor(tool: Tool, options: Options, request: HttpRequest) {
    const seconds = Number(options.get("m") ?? 0);
    if (!(seconds >= 0)) throw new UsageFailure("option -m: expected a proper numerical parameter");
    this.#tool = tool;
    this.#options = options;
    this.#request = request;
    this.#startedAt = tool.process.clock.monotonicMs();
    this.#maxMs = 1000 * seconds || Number.POSITIVE_INFINITY;
  }

  *run(output: string): Task<void> {
    try {
      yield* this.#fetch(output);
    } catch (error) {
      if (!(error instanceof NetworkFailure)) throw error;
      throw numbered(error.code === "ECONNRESET" ? CANNOT_RECEIVE : CANNOT_CONNECT, error.message);
    } finally {
      this.#exchange?.close();
    }
  }

  *finish(): Task<void> {
    for (const writer of this.#files.values()) yield* this.#tool.close(writer);
    const exchange = this.#exchange;
    const code = String(exchange?.status ?? 0).padStart(3, "0");
    const next = exchange && redirectOf(this.#request, exchange.status, exchange.headers);
    const variables = new Map([
      ["content_type", exchange?.header("content-type") ?? ""],
      ["http_code", code],
      ["num_redirects", String(this.#redirects)],
      ["redirect_url", next?.url.href ?? ""],
      ["response_code", code],
      ["size_download", String(this.#size)],
      ["time_total", (this.#elapsedMs() / 1000).toFixed(6)],
      ["url_effective", this.#request.url.href],
    ]);
    const text = (this.#options.get("w") ?? "").replace(/^@|\\[nrt]|%%|%(?:header)?\{[^}]*\}/g, (found) => {
      const value = ESCAPES[found] ?? variables.get(found.slice(2, -1));
      if (value === undefined) throw new UsageFailure(`option -w: ${found} is not supported`);
      return value;
    });
    yield* this.#tool.print(text);
  }

  #elapsedMs(): number {
    return this.#tool.process.clock.monotonicMs() - this.#startedAt;
  }

  /** Runs a step of the exchange, cutting its waits short at `--max-time`. */
  *#timed<Result>(task: Task<Result>): Task<Result> {
    if (this.#maxMs === Number.POSITIVE_INFINITY) return yield* task;
    for (let step = task.next(); ; step = task.next()) {
      if (step.done) return step.value;
      yield step.value && { ...step.value, until: this.#startedAt + this.#maxMs };
      if (this.#elapsedMs() < this.#maxMs - 1e-6) continue;
      const message = `Operation timed out after ${this.#maxMs} milliseconds with ${this.#size} bytes received`;
      throw numbered(TIMED_OUT, message);
    }
  }

  /** A file is made only once there is a response to put in it. */
  *#write(path: string, bytes: Uint8Array): Task<void> {
    let writer = path === "-" ? this.#tool.out : this.#files.get(path);
    try {
      writer ??= this.#tool.create(path);
      if (path !== "-") this.#files.set(path, writer);
      yield* writer.writeBytes(bytes);
    } catch (error) {
      throw numbered(CANNOT_WRITE, `Failure writing output to ${path}: ${strerror(error)}`);
    }
  }

  *#ask(output: string): Task<HttpExchange> {
    const exchange = yield* this.#timed(HttpExchange.send(this.#tool.process, this.#request));
    this.#exchange = exchange;
    yield* this.#timed(exchange.receive());
    const { version, status, statusText, headers } = exchange;
    const lines = [`${version} ${status} ${statusText}`, ...headers.map((header) => header.join(": ")), "", ""];
    for (const path of [this.#options.get("D"), this.#options.has("i", "I") ? output : undefined])
      if (path !== undefined) yield* this.#write(path, bytesOfText(lines.join("\r\n")));
    return exchange;
  }

  *#fetch(output: string): Task<void> {
    const options = this.#options;
    const most = parseCount(options.get("max-redirs") ?? String(MAX_REDIRECTS), "option --max-redirs");
    let exchange = yield* this.#ask(output);
    while (options.has("L")) {
      const next = redirectOf(this.#request, exchange.status, exchange.headers);
      if (!next) break;
      if (this.#redirects === most) throw numbered(TOO_MANY_REDIRECTS, `Maximum (${most}) redirects followed`);
      exchange.close();
      this.#request = { ...next, method: options.get("X") ?? next.method };
      this.#redirects++;
      exchange = yield* this.#ask(output);
    }
    const failure =
      exchange.status >= 400 && numbered(HTTP_ERROR, `The requested URL returned error: ${exchange.status}`);
    if (failure && options.has("f")) throw failure;
    for (let bytes: Uint8Array | undefined = new Uint8Array(); bytes; bytes = yield* this.#timed(exchange.read())) {
      this.#size += bytes.length;
      yield* this.#write(output, bytes);
    }
    if (failure && options.has("fail-with-body")) throw failure;
  }
}

export const curl = utility(function* (tool: Tool): Task<number> {
  const options = tool.options(OPTIONS);
  const addresses = [...options.all("url"), ...options.operands];
  if (addresses.length === 0) throw new UsageFailure("no URL specified");
  const outputs = options.list.filter(([key]) => key === "o" || key === "O");
  const body = yield* bodyOf(tool, options);
  let status = 0;
  for (const [index, address] of addresses.entries()) {
    let transfer: Transfer | undefined;
    try {
      const request = requestOf(address, options, body);
      transfer = new Transfer(tool, options, request);
      const [kind, path = "-"] = outputs[index] ?? [];
      const output = kind === "O" ? baseName(request.url.pathname) : path;
      if (output === "") throw numbered(CANNOT_WRITE, "the output has no file name");
      yield* transfer.run(output);
      status = 0;
    } catch (error) {
      if (!(error instanceof Failure) || error.status === undefined) throw error;
      if (!options.has("s") || options.has("S")) yield* tool.warn(error.message);
      status = error.status;
    }
    if (transfer) yield* transfer.finish();
  }
  return status;
}, 2);
