import type { SandboxError } from "../../errors.ts";
import type { CellSpec, End, Exit, InterpreterSpec } from "../../protocol/messages.ts";
import type { Masker } from "../secrets/masker.ts";
import { RemoteJob } from "./remote-job.ts";
import type { RunContext, RunRecord } from "./run-record.ts";

export interface Cell {
  readonly spec: CellSpec;
  readonly record: RunRecord;
  /** True if the process before this one ended between cells, as by a pause. This cell's result tells of that. */
  readonly followsLoss: boolean;
}

/** An interpreter's process, which runs one cell at a time and is parked between them. */
export class InterpreterJob extends RemoteJob<InterpreterSpec> {
  readonly #masker: Masker | undefined;
  #cell: Cell | undefined;
  #isLossTold = false;

  constructor(spec: Omit<InterpreterSpec, "firstCell">, context: RunContext, first: Cell) {
    super({ ...spec, firstCell: first.spec }, context);
    this.#masker = context.masker;
    this.#cell = first;
  }

  get record(): RunRecord | undefined {
    return this.#cell?.record;
  }

  get timeoutMs(): number {
    return this.#cell?.spec.limits.timeoutMs ?? Number.POSITIVE_INFINITY;
  }

  /** Whether a cell's result has said that this process's variables are gone. */
  get isLossTold(): boolean {
    return this.#isLossTold;
  }

  runCell(cell: Cell): void {
    this.#cell = cell;
    this.holder?.call("cell", this.id, cell.spec);
    this.holder?.wake(this);
  }

  override onCellEnd(end: Exit | SandboxError, { value, isValueCut }: End): void {
    const text = typeof value === "string" ? (this.#masker?.text(value, isValueCut) ?? value) : null;
    // A stop that came too late for the cell still costs the state.
    this.#endCell(end, text, this.isStopping, isValueCut === true);
  }

  protected settle(end: Exit | SandboxError): void {
    this.#endCell(end, null, true, false);
  }

  #endCell(end: Exit | SandboxError, value: string | null, isLost: boolean, isValueCut: boolean): void {
    const cell = this.#cell;
    if (!cell) return;
    this.#cell = undefined;
    this.#isLossTold = isLost && !(end instanceof Error);
    cell.record.end(end, { value, stateLost: isLost || cell.followsLoss, ...(isValueCut && { truncated: true }) });
  }
}
