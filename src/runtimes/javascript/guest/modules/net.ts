import { Server } from "../net/server.ts";
import { endpointOf, Socket } from "../net/socket.ts";

const OCTET = /^(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)$/;

const isIPv4 = (text: unknown): boolean =>
  `${text}`.split(".").length === 4 && `${text}`.split(".").every((part) => OCTET.test(part));
const isIPv6 = (text: unknown): boolean =>
  /^[\da-f:.]+(%[\w.:-]+)?$/i.test(`${text}`) && URL.canParse(`http://[${`${text}`.split("%")[0]}]`);
const connect = (...args: unknown[]): Socket => new Socket(endpointOf(args)[0]).connect(...args);

export default {
  Server,
  Socket,
  Stream: Socket,
  connect,
  createConnection: connect,
  createServer: (options?: unknown, listener?: unknown): Server => new Server(options, listener),
  isIP: (text: unknown): number => (isIPv4(text) ? 4 : isIPv6(text) ? 6 : 0),
  isIPv4,
  isIPv6,
};
