import { system } from "./system.ts";

/** Since the process started. */
export function monotonicMs(): number {
  return system.monotonicMs();
}

/** The same, for the program itself, which may be spinning until some time. */
export const readClock = (): number => system.readClock();

let origin: number | undefined;

/** When the process started, since 1970. */
export function timeOriginMs(): number {
  origin ??= Date.now() - monotonicMs();
  return origin;
}
