/** The parts of a URL that can be assigned. The guest imports this too, so it holds no host code. */
export const SETTABLE = [
  "protocol",
  "username",
  "password",
  "host",
  "hostname",
  "port",
  "pathname",
  "search",
  "hash",
] as const;

export type SettablePart = (typeof SETTABLE)[number];
