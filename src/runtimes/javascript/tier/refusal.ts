/** Says that some code is left to the interpreter: it is too large, or of a kind that we do not compile, or corrupt. */
export class Refusal extends Error {}
