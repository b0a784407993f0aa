import { Writer } from "./writer.ts";

const UNLIKELY = 0;

/**
 * The custom section that marks branches as seldom taken. Told so of each test for fuel, an engine saves its registers
 * on the way to the refuelling call, and not on every pass. Engines that do not know the section pass over it.
 */
export class BranchHints {
  readonly #entries = new Writer();
  #functions = 0;

  /** Functions must come in order. `offsets` are from the start of the body. */
  addUnlikely(functionIndex: number, offsets: readonly number[]): void {
    if (offsets.length === 0) return;
    this.#functions++;
    this.#entries.unsigned(functionIndex).unsigned(offsets.length);
    for (const offset of offsets) this.#entries.unsigned(offset).byte(1).byte(UNLIKELY);
  }

  toSection(): Uint8Array {
    return new Writer().name("metadata.code.branch_hint").unsigned(this.#functions).bytes(this.#entries.view()).view();
  }
}
