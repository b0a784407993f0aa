/** The Node that `node` follows, and that `npm` picks packages for. */
export const NODE_VERSION = "20.20.2";
/** The npm that comes with it. */
export const NPM_VERSION = "10.8.2";
