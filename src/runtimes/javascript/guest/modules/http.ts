import { ClientRequest, clientOf } from "../http/client.ts";
import { IncomingMessage } from "../http/incoming.ts";
import { OutgoingMessage, validateHeaderName, validateHeaderValue } from "../http/outgoing.ts";
import { ServerResponse } from "../http/response.ts";
import { Server } from "../http/server.ts";
import { METHODS, STATUS_CODES } from "../http/status-codes.ts";

export default {
  ...clientOf("http:"),
  ClientRequest,
  IncomingMessage,
  METHODS,
  OutgoingMessage,
  STATUS_CODES,
  Server,
  ServerResponse,
  createServer: (options?: unknown, listener?: unknown): Server => new Server(options, listener),
  validateHeaderName,
  validateHeaderValue,
};
