import type { Process } from "../../worker/syscalls.ts";
import type { Executable } from "./compile.ts";

const PAGE_BYTES = 65_536;
const MAX_PAGES = 65_536;
/** What an engine keeps for a table's slot, and for a byte of an element segment. */
const SLOT_BYTES = 32;
const ELEMENT_BYTES = 8;
/** Filling a table cannot be interrupted, and this many slots take a good part of what a deadline may be missed by. */
const MAX_SLOTS = 1_000_000;

/** Growing costs fuel for the work that the engine does, whether or not the guest then uses the room. */
const PAGE_UNITS = 1000;
const SLOT_UNITS = 32;

/** What a hook answers to make `memory.grow` or `table.grow` fail. */
const REFUSED = -1;

/** Holds one instance's memory and tables to its process's limit. */
export class Allotment {
  readonly #process: Process;
  readonly #executable: Executable;
  readonly #slots: number[];
  #allSlots = 0;
  #pages: number;

  /** Claims what the instance will start with, or ends the run. */
  constructor(process: Process, executable: Executable) {
    this.#process = process;
    this.#executable = executable;
    this.#pages = executable.memory?.minimum ?? 0;
    this.#slots = executable.tables.map(({ minimum }) => minimum);
    const slots = this.#slots.reduce((sum, count) => sum + count, 0);
    if (!this.#claim(this.#pages * PAGE_BYTES + executable.elementBytes * ELEMENT_BYTES, slots)) {
      throw process.stop("memory");
    }
  }

  growMemory(pages: number): number {
    const total = this.#pages + pages;
    if (total > (this.#executable.memory?.maximum ?? MAX_PAGES)) return REFUSED;
    if (!this.#claim(pages * PAGE_BYTES, 0)) return REFUSED;
    this.#pages = total;
    this.#process.charge(pages * PAGE_UNITS);
    return pages;
  }

  /** The host may refuse a growth that the limit allows, and only the guest is told. That is still a lack of memory. */
  noteRefusals(actualBytes: number): void {
    if (actualBytes < this.#pages * PAGE_BYTES) this.#process.refuse("memory");
  }

  growTable(slots: number, table: number): number {
    const total = (this.#slots[table] ?? 0) + slots;
    if (total > (this.#executable.tables[table]?.maximum ?? total) || !this.#claim(0, slots)) return REFUSED;
    this.#slots[table] = total;
    this.#process.charge(slots * SLOT_UNITS);
    return slots;
  }

  #claim(bytes: number, slots: number): boolean {
    const fits = this.#allSlots + slots <= MAX_SLOTS;
    if (!fits) this.#process.refuse("memory");
    if (!fits || !this.#process.memory.claim(bytes + slots * SLOT_BYTES)) return false;
    this.#allSlots += slots;
    return true;
  }
}
