import * as contents from "./contents.ts";
import * as metadata from "./metadata.ts";

const { withFile: _helper, ...contentCalls } = contents;

/** Every `fs.<name>Sync`. Each also has a callback form under `<name>`. */
export const syncCalls = { ...contentCalls, ...metadata };
