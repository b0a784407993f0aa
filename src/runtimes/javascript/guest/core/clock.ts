import { system } from "./system.ts";

/** Since the process started. */
export function monotonicMs(): number {
  return system.monotonicMs();
}

let origin: number | undefined;

/** When the process started, since 1970. */
export function timeOriginMs(): number {
  origin ??= Date.now() - monotonicMs();
  return origin;
}
