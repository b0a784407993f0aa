import { run } from "sandglass";
import { describe, expect, test } from "vitest";
import { faultsOf, runCase } from "../../scripts/cases.ts";
import { parsePrograms, withResults } from "../../scripts/program-files.ts";
import { capabilities } from "../support/guests.ts";

// A program that needs a capability has it in its name.
const LACKING = ["deep-stack", "suspend"].filter((name) => !capabilities.has(name));

const texts = import.meta.glob("../programs/*.txt", { eager: true, query: "?raw", import: "default" });
const results = import.meta.glob("../programs/*.json", { eager: true, import: "default" });

for (const [path, text] of Object.entries(texts)) {
  const area = /([^/]+)\.txt$/.exec(path)[1];
  const cases = withResults(parsePrograms(area, text), results[path.replace(/txt$/, "json")]);
  describe(`${area} gives the real tool's results`, () => {
    for (const entry of cases.filter(({ id }) => !LACKING.some((name) => id.includes(name)))) {
      test(entry.id, async () => expect(faultsOf(entry, await runCase(run, entry))).toEqual([]));
    }
  });
}
