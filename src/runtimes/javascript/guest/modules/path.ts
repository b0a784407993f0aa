import { missing } from "../core/errors.ts";
import * as posix from "../path/posix.ts";

const path: Record<string, unknown> = { ...posix, matchesGlob: missing("path.matchesGlob"), sep: "/", delimiter: ":" };

// Libraries import `win32` and then choose by platform, so only calling it fails.
const win32: Record<string, unknown> = { sep: "\\", delimiter: ";" };
for (const name of Object.keys(path)) win32[name] ??= missing(`path.win32.${name}`);

for (const flavour of [path, win32]) Object.assign(flavour, { win32, posix: path });

export default path;
