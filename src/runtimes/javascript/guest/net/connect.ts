import { channel } from "node:diagnostics_channel";
import type { SocketsService } from "../../services/sockets.ts";
import { invalidArgType, type NodeError, nodeError } from "../core/errors.ts";
import { nextTick, queueIo } from "../core/event-loop.ts";
import { service } from "../core/host.ts";
import { system } from "../core/system.ts";
import { type AnyFunction, validateFunction, validateInteger, validateString } from "../core/validate.ts";
import { validateBoolean, validateNumber } from "../util/validate.ts";
import { checkPort, isIP, isOwnAddress, isOwnName, networkError } from "./addresses.ts";
import { type Options, publishedPort } from "./endpoints.ts";
import { Handle } from "./handle.ts";
import type { Socket } from "./socket.ts";

export const sockets = service<SocketsService>("sockets");
const clientSockets = channel("net.client.socket");

export interface Address {
  readonly address: string;
  readonly family: string;
  readonly port: number;
}

export const addressOf = (address: string, port: number): Address => ({
  address,
  family: address.includes(":") ? "IPv6" : "IPv4",
  port,
});

/** Settings that change nothing, since every address of the sandbox answers at once. */
export const defaults = { autoSelectFamily: true, attemptTimeoutMs: 250 };

function checkTcpOptions(options: Options): number {
  const { port, localAddress, localPort, lookup, autoSelectFamily, autoSelectFamilyAttemptTimeout: timeout } = options;
  if (localAddress && !isIP(localAddress))
    throw nodeError(TypeError, "ERR_INVALID_IP_ADDRESS", `Invalid IP address: ${localAddress}`);
  if (localPort) validateNumber(localPort, "options.localPort");
  if (port !== undefined && typeof port !== "number" && typeof port !== "string")
    throw invalidArgType("options.port", "one of type number or string", port);
  const number = checkPort(port ?? 0);
  validateBoolean(autoSelectFamily ?? true, "options.autoSelectFamily");
  validateInteger(timeout ?? 1, "options.autoSelectFamilyAttemptTimeout", 1, 2 ** 31 - 1);
  if (lookup !== undefined && lookup !== null) validateFunction(lookup, "options.lookup");
  return number;
}

/** The kernel connects at once. The program hears of it in the loop's next turn. */
function open(socket: Socket, dial: (fd: number) => void, describe: (error: NodeError) => Error): void {
  if (!socket.connecting) return;
  let fd: number | undefined;
  try {
    fd = sockets.open();
    dial(fd);
  } catch (error) {
    if (fd !== undefined) system.close(fd);
    queueIo(() => socket.destroy(describe(error as NodeError)));
    return;
  }
  socket._attach(new Handle(fd, true));
  queueIo(() => {
    if (!socket.connecting) return;
    socket.connecting = false;
    socket.emit("connect");
    socket.emit("ready");
    if (!socket.isPaused()) socket.read(0);
  });
}

function connectTcp(socket: Socket, host: string, port: number, { localPort, localAddress }: Options): void {
  const dial = (fd: number): void => {
    if (localAddress && !isOwnAddress(`${localAddress}`))
      throw { code: "EADDRNOTAVAIL", message: `${localAddress} is not the sandbox's` };
    if (localPort) sockets.bind(fd, localPort as number);
    if (socket.encrypted) sockets.secure(fd);
    sockets.connect(
      fd,
      isOwnAddress(host) || isOwnName(host)
        ? host.includes(":")
          ? "::1"
          : host === "sandbox"
            ? "localhost"
            : host
        : host,
      port,
    );
    const { port: own, remote } = sockets.addresses(fd);
    const isIPv6 = isIP(host) === 6;
    socket._sockname = addressOf(`${localAddress || (isIPv6 ? "::1" : "127.0.0.1")}`, own);
    socket._peername = addressOf(isIPv6 ? host : (remote?.host ?? host), port);
  };
  // The kernel's words name the host and the option that would allow it.
  open(socket, dial, ({ code, message }) =>
    networkError(code, "connect", `${code} ${host}:${port}: ${message}`, { address: host, port }),
  );
}

/** Only a `lookup` of the program's own is asked. The kernel takes names as they are. */
function resolveHost(socket: Socket, host: string, port: number, options: Options): void {
  const found = (error: unknown, answer: unknown, family: unknown): void => {
    const first = Array.isArray(answer) ? answer[0] : { address: answer, family };
    socket.emit("lookup", error, first?.address, first?.family, host);
    const failure =
      error ||
      (!isIP(first?.address) &&
        nodeError(TypeError, "ERR_INVALID_IP_ADDRESS", `Invalid IP address: ${first?.address}`)) ||
      (first.family !== 4 &&
        first.family !== 6 &&
        Object.assign(
          nodeError(
            RangeError,
            "ERR_INVALID_ADDRESS_FAMILY",
            `Invalid address family: ${first.family} ${host}:${port}`,
          ),
          { host, port },
        ));
    if (failure) nextTick(() => socket.destroy(failure as Error));
    else connectTcp(socket, first.address, port, options);
  };
  const { lookup, family, hints = 0, autoSelectFamily = defaults.autoSelectFamily } = options;
  if (lookup)
    (lookup as AnyFunction)(host, { family, hints, ...(autoSelectFamily && !family ? { all: true } : {}) }, found);
  else if (!isOwnName(host)) connectTcp(socket, host, port, options);
  else {
    socket.emit("lookup", null, family === 6 ? "::1" : "127.0.0.1", family === 6 ? 6 : 4, host);
    connectTcp(socket, family === 6 ? "::1" : host, port, options);
  }
}

export function connect(socket: Socket, options: Options): void {
  const { path, host: given } = options;
  clientSockets.publish({ socket });
  if (path) {
    validateString(path, "options.path");
    const dial = (fd: number): void => sockets.connect(fd, "localhost", publishedPort(path));
    open(socket, dial, ({ code }) => networkError(code, "connect", `${code} ${path}`, { address: path }));
    return;
  }
  const port = checkTcpOptions(options);
  const host = given || "localhost";
  validateString(host, "options.host");
  if (isIP(host)) nextTick(connectTcp, socket, host, port, options);
  else {
    socket._host = host;
    queueIo(() => socket.connecting && resolveHost(socket, host, port, options));
  }
}
