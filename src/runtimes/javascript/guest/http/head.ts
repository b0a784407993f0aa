import { nodeError } from "../core/errors.ts";
import { type Field, validateHeaderName, validateHeaderValue } from "./header-fields.ts";
import type { OutgoingMessage } from "./outgoing.ts";

/** The lines for these fields, and each one's last value by its name in lower case. */
export function linesOf(
  fields: readonly Field[],
  unique: readonly string[] | undefined,
  what = "Header",
): [string, Map<string, string>] {
  let text = "";
  const values = new Map<string, string>();
  for (const [name, given] of fields) {
    validateHeaderName(name, `${what} name`);
    const key = name.toLowerCase();
    const list: unknown[] = Array.isArray(given) ? given : [given];
    for (const value of list.length > 1 && (key === "cookie" || unique?.includes(key)) ? [list.join("; ")] : list) {
      validateHeaderValue(name, value, `${what.toLowerCase()} content`);
      text += `${name}: ${value}\r\n`;
      values.set(key, `${value}`);
    }
  }
  return [text, values];
}

function connectionLines(message: OutgoingMessage, values: ReadonlyMap<string, string>): string {
  const given = values.get("connection");
  if (given !== undefined && /(^|\W)close($|\W)/i.test(given)) message._last = true;
  else if (given !== undefined) message.shouldKeepAlive = true;
  else if (message._removed.has("connection")) message._last = !message.shouldKeepAlive;
  if (given !== undefined || message._removed.has("connection")) return "";
  const canEnd = values.has("content-length") || message.useChunkedEncodingByDefault || "agent" in message;
  if (!message.shouldKeepAlive || !canEnd) message._last = true;
  if (message._last || message.maxRequestsOnConnectionReached) return "Connection: close\r\n";
  const { _keepAliveTimeout: timeoutMs, _maxRequestsPerSocket: max } = message;
  const terms =
    timeoutMs && !values.has("keep-alive")
      ? `Keep-Alive: timeout=${Math.floor(timeoutMs / 1000)}${max ? `, max=${max}` : ""}\r\n`
      : "";
  return `Connection: keep-alive\r\n${terms}`;
}

/** How the body's end is told, when the program's headers do not say. */
function framingLine(message: OutgoingMessage, hasTrailers: boolean): string {
  const { _removed: removed, _contentLength: length } = message;
  if (!message._hasBody) message.chunkedEncoding = false;
  else if (!message.useChunkedEncodingByDefault) message._last = true;
  else if (!hasTrailers && !removed.has("content-length") && length !== null) return `Content-Length: ${length}\r\n`;
  else if (removed.has("transfer-encoding")) message._last = true;
  else {
    message.chunkedEncoding = true;
    return "Transfer-Encoding: chunked\r\n";
  }
  return "";
}

/** Fixes a message's head, and with it how the body is framed and whether the connection goes on. */
export function fixHead(message: OutgoingMessage, firstLine: string, fields: readonly Field[]): void {
  const [lines, values] = linesOf(fields, message._uniqueHeaders);
  let head = firstLine + lines;
  if (/(^|\W)chunked($|\W)/i.test(values.get("transfer-encoding") ?? "")) message.chunkedEncoding = true;
  if (values.has("content-length")) message._contentLength = Number(values.get("content-length"));
  if (message.sendDate && !values.has("date")) head += `Date: ${new Date().toUTCString()}\r\n`;
  // These have no body, so a client might wait for ever for the last chunk.
  if (message.chunkedEncoding && [204, 304].includes(Reflect.get(message, "statusCode")))
    message.chunkedEncoding = message.shouldKeepAlive = false;
  head += connectionLines(message, values);
  if (!values.has("content-length") && !values.has("transfer-encoding"))
    head += framingLine(message, values.has("trailer"));
  if (values.has("trailer") && !message.chunkedEncoding)
    throw nodeError(Error, "ERR_HTTP_TRAILER_INVALID", "Trailers are invalid with this transfer encoding");
  message._header = `${head}\r\n`;
  message._headerSent = false;
  if (values.has("expect")) message._send("");
}
