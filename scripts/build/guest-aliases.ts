/** What the guest build uses in place of libraries' polyfills: an import specifier, then a file or a builtin. */
export const guestAliases: Record<string, string> = {
  "string_decoder/": "node:string_decoder",
};
