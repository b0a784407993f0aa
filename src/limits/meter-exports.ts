/** What metering adds to a module's exports. */
export const MeterExport = {
  /** An i32 global that counts down. Once it is below zero, the module calls the `refuel` hook. */
  fuel: "sandglass.fuel",
  /** A table for the host to fill, by `Hook`. */
  hooks: "sandglass.hooks",
  /** The module's memory, if it has one. */
  memory: "sandglass.memory",
  /** The module's start function, which must wait until the hooks are in place. */
  start: "sandglass.start",
} as const;

/** What a side module imports instead, from the module `METER_MODULE`. All are its engine's. */
export const MeterImport = {
  fuel: "fuel",
  hooks: "hooks",
  /** The tag of C++ exceptions: all that a `catch_all` still catches, so that none can catch a stop. */
  exception: "exception",
} as const;
export const METER_MODULE = "sandglass";

export const Hook = {
  /** `() -> ()` */
  refuel: 0,
  /** `(pages) -> pages`, before `memory.grow`. A refusal is -1, more than any memory can grow by. */
  growMemory: 1,
  /** `(slots, table) -> slots`, before `table.grow`, likewise. */
  growTable: 2,
} as const;

/** The usual fuel in the counter: about a millisecond of work, so that limits are checked that often. */
export const TANK_UNITS = 1_000_000;
