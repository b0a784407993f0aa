import { flags } from "../process/given-flags.ts";
import { warnOfDeprecation } from "../process/warnings.ts";

export { default } from "punycode/punycode.es6.js";

if (flags.has("pending-deprecation"))
  warnOfDeprecation("DEP0040", "The `punycode` module is deprecated. Please use a userland alternative instead.");
