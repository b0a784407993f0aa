import { invalidArgType, nodeError } from "../core/errors.ts";
import { errnoOf } from "../util/system-errors.ts";

const IPV4 = /^((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(?!$)|$)){4}$/;

export const isIPv4 = (text: unknown): boolean => IPV4.test(`${text}`);
export const isIPv6 = (text: unknown): boolean =>
  /^[\da-f:.]+(%[\da-z.:-]+)?$/i.test(`${text}`) && URL.canParse(`http://[${`${text}`.split("%")[0]}]`);
export const isIP = (text: unknown): number => (isIPv4(text) ? 4 : isIPv6(text) ? 6 : 0);

/** The names by which the sandbox knows itself. */
export const isOwnName = (name: string): boolean => /^((.+\.)?localhost\.?|sandbox)$/i.test(name);
export const isOwnAddress = (address: string): boolean =>
  isIP(address) > 0 && /^((::ffff:)?127\..*|0\.0\.0\.0|[0:]+1?)$/i.test(address);

export function checkPort(port: unknown, name = "Port"): number {
  const number = typeof port === "string" && port.trim() !== "" ? Number(port) : port;
  if (typeof number === "number" && number === (number & 0xffff)) return number;
  const received = invalidArgType(name, "", port).message.replace(/^.*?Received/, "Received");
  throw nodeError(RangeError, "ERR_SOCKET_BAD_PORT", `${name} should be >= 0 and < 65536. ${received}.`);
}

export function networkError(code: string, syscall: string, text = code, details?: object): Error {
  return Object.assign(new Error(`${syscall} ${text}`), { errno: errnoOf(code), code, syscall }, details);
}

export const notFound = (hostname: string, syscall = "getaddrinfo"): Error =>
  networkError("ENOTFOUND", syscall, `ENOTFOUND ${hostname}`, { errno: errnoOf("EAI_NONAME"), hostname });
