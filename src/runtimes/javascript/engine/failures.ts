/** The engine had no room even for the 8 bytes of a result, so there is no sound way to go on. */
export class EngineExhausted {}

/** A host call's failure to allocate, which the guest can catch. */
export class OutOfMemory {}
