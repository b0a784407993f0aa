const STREAM = "src/runtimes/javascript/guest/stream";

/** What the guest build uses in place of libraries' polyfills: an import specifier, then a file or a builtin. */
export const guestAliases: Record<string, string> = {
  "string_decoder/": "node:string_decoder",
  "abort-controller": `${STREAM}/library-util.ts`,
  "./ours/util": `${STREAM}/library-util.ts`,
  "../ours/util": `${STREAM}/library-util.ts`,
  "../../ours/util": `${STREAM}/library-util.ts`,
  "./ours/errors": `${STREAM}/library-errors.ts`,
  "../ours/errors": `${STREAM}/library-errors.ts`,
  "../../ours/errors": `${STREAM}/library-errors.ts`,
};
