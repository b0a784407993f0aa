import { SYSTEM_ERRORS } from "../util/system-errors.ts";

/** Linux's signals, from 1. */
const SIGNALS =
  "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS";

const table = (entries: [string, number][]): Record<string, number> =>
  Object.assign(Object.create(null), Object.fromEntries(entries));

export const constants = {
  errno: table(
    Object.entries(SYSTEM_ERRORS).flatMap(([name, [number]]): [string, number][] =>
      number < 1000 ? [[name, number]] : [],
    ),
  ),
  signals: table(SIGNALS.split(" ").map((name, index): [string, number] => [`SIG${name}`, index + 1])),
  priority: {
    PRIORITY_LOW: 19,
    PRIORITY_BELOW_NORMAL: 10,
    PRIORITY_NORMAL: 0,
    PRIORITY_ABOVE_NORMAL: -7,
    PRIORITY_HIGH: -14,
    PRIORITY_HIGHEST: -20,
  },
};
