import { expect, test } from "vitest";
import { aliasesOf } from "../../src/tsconfig-paths.ts";

const paths = { "*": ["any/*"], "lib*": ["long/*", "spare/*"], lib: ["exact"], "ab*ba": ["both/*"], odd: [1, null] };

test.for([
  ["lib", ["/app/exact"]],
  ["library", ["/app/long/rary", "/app/spare/rary"]],
  ["ab$&ba", ["/app/both/$&"]],
  // The start and the end of a pattern cannot share a letter.
  ["aba", ["/app/any/aba"]],
  ["odd", []],
])("%s is looked for where the closest pattern says", ([specifier, places]) => {
  expect(aliasesOf({ paths, pathsFolder: "/app" }, specifier)).toEqual(places);
});

test("baseUrl is where the targets start, and the last place to look", () => {
  expect(aliasesOf({ paths, pathsFolder: "/app", baseUrl: "/src" }, "lib")).toEqual(["/src/exact", "/src/lib"]);
});
