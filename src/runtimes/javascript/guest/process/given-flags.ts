/** The values of each long flag, by its name without the dashes, from the command line and from NODE_OPTIONS. */
export const flags = new Map<string, string[]>();
