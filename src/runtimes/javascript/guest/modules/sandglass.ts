import { display } from "../page/display.ts";
import { callHost } from "../page/host-calls.ts";
import { page } from "../page/link.ts";

// Not one of Node's: a program's way to the page.

const host = Object.create(null);
for (const name of page.functionNames()) {
  Object.defineProperty(host, name, { value: (...args: unknown[]) => callHost(name, args), enumerable: true });
}

export default { display, host };
