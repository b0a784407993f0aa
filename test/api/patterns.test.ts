import fc from "fast-check";
import { run } from "sandglass";
import { expect, test } from "vitest";

const { pattern } = fc.letrec((tie) => ({
  pattern: fc.array(tie("sequence"), { minLength: 1, maxLength: 3 }).map((choices) => choices.join("|")),
  sequence: fc
    .tuple(fc.constantFrom("^", "^", ""), fc.array(tie("term"), { maxLength: 2 }))
    .map(([anchor, terms]) => anchor + terms.join("")),
  term: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom("a", "b", "a*", "\\n", "$"),
    fc
      .tuple(fc.constantFrom("(", "(?:"), tie("pattern"), fc.constantFrom("", "", "?", "*", "+", "??", "{0}"))
      .map(([open, inner, count]) => `${open}${inner})${count}`),
    fc.tuple(fc.constantFrom("(?=", "(?!", "(?<="), tie("pattern")).map(([open, inner]) => `${open}${inner})`),
  ),
}));

test("seeded random patterns with anchors match where a search of every place does", async () => {
  const cases = fc.sample(fc.tuple(pattern, fc.constantFrom("", "g", "m", "gm", "y", "gu")), {
    seed: 22,
    numRuns: 600,
  });
  // An empty lookahead changes no match, and hides the anchors. The host is no oracle: WebKit's own engine differs.
  const code = `const matches = (wrap) => ${JSON.stringify(cases)}.map(([source, flags]) => {
    const pattern = new RegExp(wrap(source), flags);
    return ["", "ab", "ba", "c\\nab", "ccab"].map((text) => text.replace(pattern, "<$&>")).join();
  });
  console.log(JSON.stringify([matches(String), matches((source) => "(?=)(?:" + source + ")")]));`;
  const [found, searched] = JSON.parse((await run({ language: "javascript", code })).stdout);
  expect(found).toHaveLength(600);
  expect(found).toEqual(searched);
});

test("a pattern that starts with ^ and fails does not walk the rest of the text", async () => {
  const fuelOf = async (source) => {
    const code = `const text = "c".repeat(1e5); for (let i = 0; i < 20; i++) /${source}/.test(text);`;
    return (await run({ language: "javascript", code }, { deterministic: true })).fuelUsed;
  };
  expect((await fuelOf("^a|(^b)")) * 10).toBeLessThan(await fuelOf("^a|(b)"));
});
