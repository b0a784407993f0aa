/** Says that some code is left to the interpreter: it is too large, or of a kind that we do not compile, or corrupt. */
export class Refusal extends Error {}

/** A RangeError is a read outside the guest's memory, to which only corrupt bytecode can lead. */
export const isRefusal = (error: unknown): boolean => error instanceof Refusal || error instanceof RangeError;
