import { validateInteger } from "../core/validate.ts";
import { Agent, shared } from "../http/agent.ts";
import { validateHeaderName, validateHeaderValue } from "../http/header-fields.ts";
import { IncomingMessage } from "../http/incoming.ts";
import { OutgoingMessage } from "../http/outgoing.ts";
import { MAX_HEADER_BYTES } from "../http/parser.ts";
import { ClientRequest } from "../http/request.ts";
import { ServerResponse } from "../http/response.ts";
import { onConnection, Server } from "../http/server.ts";
import { METHODS, STATUS_CODES } from "../http/status-codes.ts";

export default {
  _connectionListener: onConnection,
  METHODS: [...METHODS],
  STATUS_CODES,
  Agent,
  ClientRequest,
  IncomingMessage,
  OutgoingMessage,
  Server,
  ServerResponse,
  createServer: (options?: unknown, listener?: unknown): Server => new Server(options, listener),
  validateHeaderName,
  validateHeaderValue,
  get: (...args: unknown[]): ClientRequest => new ClientRequest(...args).end(),
  request: (...args: unknown[]): ClientRequest => new ClientRequest(...args),
  // No parser is ever kept idle.
  setMaxIdleHTTPParsers: (max: unknown): void => validateInteger(max, "max", 1),
  maxHeaderSize: MAX_HEADER_BYTES,
  get globalAgent(): Agent {
    return shared.agent;
  },
  set globalAgent(agent: Agent) {
    shared.agent = agent;
  },
};
