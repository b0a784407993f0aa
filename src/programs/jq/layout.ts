/** What the build gives the binary: the module of its imports, and a memory that starts just above its stack. */
export const JQ_MODULE = "jq";
export const FIRST_PAGES = 48;
export const MAX_PAGES = 32_768;
