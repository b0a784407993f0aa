import { expect, test } from "vitest";
import { builtEngines } from "../../scripts/compat/engines.ts";

test("the check of old browsers sees each engine, also Python's, which is packed", () => {
  const engines = new Map(builtEngines().map(({ name, bytes }) => [name.replace(/-\w+\.bin$/, ""), bytes]));
  for (const name of ["quickjs", "jq", "python", "python-supplement"])
    expect(WebAssembly.validate(engines.get(name) ?? new Uint8Array()), name).toBe(true);
});
