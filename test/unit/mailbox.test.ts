import fc from "fast-check";
import { expect, test } from "vitest";
import { bitsOf, UUID_BITS, urlFrom } from "../../src/host/browser/mailbox/flags.ts";
import { fromText, toText } from "../../src/host/browser/mailbox/letter-text.ts";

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
    const bits = bitsOf(`blob:null/${letter}`);
    expect([bits.length, urlFrom(bits, `blob:null/${doorbell}`)]).toEqual([UUID_BITS, `blob:null/${letter}`]);
  });
  fc.assert(property, { seed: 18 });
});
