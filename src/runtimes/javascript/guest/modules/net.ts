import { defineLazyExports } from "../core/lazy.ts";
import { validateInteger } from "../core/validate.ts";
import { isIP, isIPv4, isIPv6 } from "../net/addresses.ts";
import { defaults } from "../net/connect.ts";
import { endpointOf } from "../net/endpoints.ts";
import { Server } from "../net/server.ts";
import { createConnection, Socket } from "../net/socket.ts";
import { validateBoolean } from "../util/validate.ts";

const net = {
  _normalizeArgs: endpointOf,
  Server,
  Socket,
  Stream: Socket,
  connect: createConnection,
  createConnection,
  createServer: (options?: unknown, listener?: unknown): Server => new Server(options, listener),
  isIP,
  isIPv4,
  isIPv6,
  getDefaultAutoSelectFamily: (): boolean => defaults.autoSelectFamily,
  setDefaultAutoSelectFamily(value: unknown): void {
    validateBoolean(value, "value");
    defaults.autoSelectFamily = value;
  },
  getDefaultAutoSelectFamilyAttemptTimeout: (): number => defaults.attemptTimeoutMs,
  setDefaultAutoSelectFamilyAttemptTimeout(value: unknown): void {
    validateInteger(value, "value", 1, 2 ** 31 - 1);
    defaults.attemptTimeoutMs = Math.max(10, value);
  },
};

defineLazyExports(net, "net/block-list", ["BlockList", "SocketAddress"]);

export default net;
