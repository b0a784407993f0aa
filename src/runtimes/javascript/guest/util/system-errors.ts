import { ERRNOS } from "../../../../fs/errno.ts";
import { outOfRange } from "../core/errors.ts";
import { validateNumber } from "./validate.ts";

/** The kernel's errors, and those that only the library gives or that programs ask for by name. */
export const SYSTEM_ERRORS: Readonly<Record<string, readonly [number, string]>> = {
  ...ERRNOS,
  EFAULT: [14, "bad address in system call argument"],
  ENODEV: [19, "no such device"],
  ENFILE: [23, "file table overflow"],
  ETXTBSY: [26, "text file is busy"],
  ERANGE: [34, "result too large"],
  ENODATA: [61, "no data available"],
  EPROTO: [71, "protocol error"],
  EOVERFLOW: [75, "value too large for defined data type"],
  EILSEQ: [84, "illegal byte sequence"],
  EDESTADDRREQ: [89, "destination address required"],
  EMSGSIZE: [90, "message too long"],
  EPROTOTYPE: [91, "protocol wrong type for socket"],
  ENOPROTOOPT: [92, "protocol not available"],
  EPROTONOSUPPORT: [93, "protocol not supported"],
  EAFNOSUPPORT: [97, "address family not supported"],
  EADDRNOTAVAIL: [99, "address not available"],
  ENETDOWN: [100, "network is down"],
  ECONNABORTED: [103, "software caused connection abort"],
  ENOBUFS: [105, "no buffer space available"],
  ESHUTDOWN: [108, "cannot send after transport endpoint shutdown"],
  ETIMEDOUT: [110, "connection timed out"],
  EHOSTDOWN: [112, "host is down"],
  EHOSTUNREACH: [113, "host is unreachable"],
  EALREADY: [114, "connection already in progress"],
  ECANCELED: [125, "operation canceled"],
  EAI_AGAIN: [3001, "temporary failure"],
  EAI_NODATA: [3007, "no address"],
  EAI_NONAME: [3008, "unknown node or service"],
  UNKNOWN: [4094, "unknown error"],
  EOF: [4095, "end of file"],
};

export const errnoOf = (code: string): number => -(SYSTEM_ERRORS[code]?.[0] ?? 4094);

export function getSystemErrorMap(): Map<number, [string, string]> {
  const known = new Map<number, [string, string]>();
  for (const [code, [number, text]] of Object.entries(SYSTEM_ERRORS)) known.set(-number, [code, text]);
  return known;
}

export function getSystemErrorName(errno: unknown): string {
  validateNumber(errno, "err");
  if (errno >= 0 || !Number.isSafeInteger(errno)) throw outOfRange("err", "a negative integer", errno);
  return getSystemErrorMap().get(errno)?.[0] ?? `Unknown system error ${errno}`;
}
