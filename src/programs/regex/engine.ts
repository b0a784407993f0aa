/** A step takes a few nanoseconds. */
export const STEP_UNITS = 5;
export const SLICE_STEPS = 100_000;

/** A search that can be interrupted. */
export interface Engine {
  /** The work done, which the caller bills and resets. */
  steps: number;
  /** Goes on until it is done, and then returns true, or until `steps` reaches `SLICE_STEPS`. */
  run(): boolean;
}
