import { runInThisContext } from "node:vm";

export const evaluateScript = (source: Uint8Array): void => runInThisContext(new TextDecoder().decode(source));
