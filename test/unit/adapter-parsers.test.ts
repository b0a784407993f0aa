import fc from "fast-check";
import { expect, test } from "vitest";
import { parseBytes, parseDuration } from "../../src/integrations/agentuity/quantities.ts";
import { codecOf } from "../../src/integrations/webcontainer/encodings.ts";

const seeded = { seed: 8, numRuns: 300 };
const count = fc.integer({ min: 1, max: 5000 });

test("sizes and durations are their numbers times their units", () => {
  const property = fc.property(count, count, count, (a, b, c) => {
    expect([`${a}`, `${a}M`, `${a}Mi`, `${a}.5Gi`].map((text) => parseBytes("size", text))).toEqual([
      a,
      a * 1e6,
      a * 2 ** 20,
      (a + 0.5) * 2 ** 30,
    ]);
    expect(parseDuration("time", `${a}h${b}m${c}ms`)).toBe(a * 3_600_000 + b * 60_000 + c);
  });
  fc.assert(property, seeded);
});

test("anything else is refused", () => {
  const text = fc
    .array(fc.constantFrom("1", "0", ".", "-", " ", "s", "Mi", "e", "constructor"))
    .map((parts) => parts.join(""));
  const property = fc.property(text, (given) => {
    fc.pre(!/^\d+(\.\d+)?(Mi)?$/.test(given) || Number.parseFloat(given) === 0);
    expect(() => parseBytes("size", given)).toThrow(/size must be/);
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
