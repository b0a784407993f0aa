import fc from "fast-check";
import { expect, test } from "vitest";
import { fromText, toText } from "../../src/host/browser/mailbox/letter-text.ts";
import { MAILBOX_BITS, readMail, spellLetter, spellPostcard } from "../../src/host/browser/mailbox/spelling.ts";

test("a letter carries whatever a call may hold", () => {
  const leaves = [
    fc.uint8Array(),
    fc.int32Array(),
    fc.double(),
    fc.bigInt(),
    fc.string({ unit: "binary" }),
    fc.boolean(),
    fc.constantFrom(null, undefined),
  ];
  const values = fc.anything({ values: leaves, key: fc.oneof(fc.string(), fc.constant("__proto__")) });
  fc.assert(
    fc.property(values, (value) => void expect(fromText(toText(value))).toEqual(value)),
    { seed: 18, numRuns: 300 },
  );
  const large = Uint8Array.from({ length: 100_001 }, (_, at) => at % 253).subarray(7);
  expect(Buffer.compare(fromText(toText(large)), large)).toBe(0);
});

test("flags spell any blob's address", () => {
  const property = fc.property(fc.uuid(), fc.uuid(), (letter, doorbell) => {
    const bits = spellLetter(`blob:null/${letter}`);
    expect(bits).toHaveLength(MAILBOX_BITS);
    expect(readMail(() => bits.shift(), 0, `blob:null/${doorbell}`)).toBe(`blob:null/${letter}`);
  });
  fc.assert(property, { seed: 18 });
});

test("flags spell a few typed bytes, and reading them uses each flag that was lowered", () => {
  const calls = fc.tuple(fc.constantFrom("feed", "type"), fc.nat(100_000), fc.uint8Array({ maxLength: 9 }));
  const property = fc.property(calls, fc.nat(), fc.nat(4000), (call, after, later) => {
    const bits = spellPostcard([after + later, call], after);
    expect(readMail(() => bits.shift(), after, "")).toEqual([after + later, call]);
    expect(bits).toEqual([]);
  });
  fc.assert(property, { seed: 18 });
});

test.each([
  [["feed", 1, null]],
  [["feed", 1, new Uint8Array(15)]],
  [["stop", 1]],
  [["provide", "a", new Uint8Array(1)]],
])("%j needs a letter", (call) => expect(spellPostcard([1, call], 0)).toBeUndefined());
