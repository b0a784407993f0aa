import { attempt } from "../../../fs/errno.ts";
import type { Process, Task } from "../../../worker/syscalls.ts";
import { TIME_ZONES } from "../library/library.ts";
import { contentsOf } from "../library/parts.ts";
import type { LibraryView } from "../library/view.ts";
import { type Period, readRule, readTzif, type Zone } from "./zones.ts";

const DAY_SECONDS = 86_400;
const UTC = readRule("UTC0");

/** The zone that TZ names, as the C library of Linux reads it. */
export class LocalZone {
  readonly #process: Process;
  readonly #library: LibraryView;
  periodAt: Zone = UTC;

  constructor(process: Process, library: LibraryView) {
    this.#process = process;
    this.#library = library;
  }

  /** A name such as "Europe/Paris", or else a rule such as "CET-1CEST,M3.5.0,M10.5.0/3". */
  *choose(setting: string): Task<void> {
    const name = setting.replace(/^:/, "") || "UTC";
    const entry = attempt(() => this.#library.find(name.startsWith("/") ? name : `${TIME_ZONES}/${name}`));
    const isZone = entry && !entry.children && entry.path.startsWith(`${TIME_ZONES}/`);
    this.periodAt = isZone
      ? readTzif(yield* contentsOf(entry, this.#process))
      : name.startsWith("/")
        ? UTC
        : readRule(name);
  }

  /**
   * The instant at which clocks show a time, which is given as if it were in UTC. As for `mktime`, `isSummer` says
   * which offset the time was written in, if that is known.
   */
  instantOf(shown: number, isSummer: boolean | undefined): number {
    const nearby = [-1, 1].map((days) => this.periodAt(shown + days * DAY_SECONDS));
    const fitting = nearby.filter(({ offset }) => this.periodAt(shown - offset).offset === offset);
    // A time that the clocks skipped is read by the offset from before.
    const usual = fitting[0] ?? (nearby[0] as Period);
    if (isSummer === undefined || usual.isSummer === isSummer) return shown - usual.offset;
    const seasons = [90, -90, 180, -180].map((days) => this.periodAt(shown + days * DAY_SECONDS));
    const stated = [...nearby, ...seasons].find((period) => period.isSummer === isSummer);
    return shown - (stated?.offset ?? usual.offset + (isSummer ? 3600 : -3600));
  }
}
