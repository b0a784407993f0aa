import { run } from "sandglass";
import { expect, test } from "vitest";
import { differences, hasBash } from "../../scripts/conformance/shell-random.ts";

test.skipIf(!hasBash)("random quoting, expansion and arithmetic agree with bash 5.2", async () => {
  expect(await differences(run, 2, 1500)).toEqual([]);
});
