import { missing } from "../core/errors.ts";
import { loadLazy } from "../core/lazy.ts";
import type { AnyFunction } from "../core/validate.ts";
import * as posix from "../path/posix.ts";

const path: Record<string, unknown> = { ...posix, sep: "/", delimiter: ":" };

// Libraries import `win32` and then choose by platform, so its code loads only when it is called.
const win32: Record<string, unknown> = { sep: "\\", delimiter: ";" };
for (const name of Object.keys(posix) as (keyof typeof posix)[])
  win32[name] = (...args: unknown[]): unknown => (loadLazy("path/win32")[name] as AnyFunction)(...args);

for (const flavour of [path, win32]) {
  const matchesGlob = missing("path.matchesGlob");
  Object.assign(flavour, { matchesGlob, win32, posix: path, _makeLong: flavour.toNamespacedPath });
}

export default path;
