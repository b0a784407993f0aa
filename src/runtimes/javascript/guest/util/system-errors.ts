import { ERRNOS } from "../../../../fs/errno.ts";
import { notProvided, outOfRange } from "../core/errors.ts";
import { validateNumber } from "./validate.ts";

export function getSystemErrorMap(): Map<number, [string, string]> {
  const known = new Map<number, [string, string]>();
  for (const [code, [number, text]] of Object.entries(ERRNOS)) known.set(-number, [code, text]);
  return known;
}

export function getSystemErrorName(errno: unknown): string {
  validateNumber(errno, "err");
  if (errno >= 0 || !Number.isSafeInteger(errno)) throw outOfRange("err", "a negative integer", errno);
  const known = getSystemErrorMap().get(errno);
  if (!known) throw notProvided(`The name of system error ${errno}`);
  return known[0];
}
