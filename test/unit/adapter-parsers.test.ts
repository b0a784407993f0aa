import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDuration } from "../../src/integrations/quantities.ts";
import { codecOf } from "../../src/integrations/webcontainer/encodings.ts";

const seeded = { seed: 8, numRuns: 300 };
const count = fc.integer({ min: 1, max: 5000 });

test("a duration may have several terms", () => {
  const property = fc.property(count, count, count, (a, b, c) => {
    expect(parseDuration(`${a}h${b}m${c}ms`)).toBe(a * 3_600_000 + b * 60_000 + c);
    expect(parseDuration(`${a}h${b}`)).toBeUndefined();
  });
  fc.assert(property, seeded);
});

test.each(["ascii", "utf-8", "utf16le", "ucs-2", "base64", "base64url", "latin1", "binary", "hex"])(
  "%s is as in Node",
  (name) => {
    const property = fc.property(fc.uint8Array(), (bytes) => {
      const text = Buffer.from(bytes).toString(name);
      expect(codecOf(name).decode(bytes)).toBe(text);
      expect([...codecOf(name).encode(text)]).toEqual([...Buffer.from(text, name)]);
    });
    fc.assert(property, seeded);
  },
);
