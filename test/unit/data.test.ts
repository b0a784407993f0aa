import fc from "fast-check";
import { expect, test } from "vitest";
import { fromJson, toJson } from "../../src/programs/sandglass/json.ts";
import { base64 } from "../../src/protocol/base64.ts";
import { decodeData, encodeData } from "../../src/protocol/data.ts";

const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("$", "$n1", "$b", "__proto__", '":'));
const { data } = fc.letrec((tie) => ({
  data: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(fc.constant(null), fc.boolean(), fc.double(), fc.bigInt(), text, fc.uint8Array()),
    fc.array(tie("data"), { maxLength: 4 }),
    fc.array(fc.tuple(text, tie("data")), { maxLength: 4 }).map(Object.fromEntries),
  ),
}));
const check = (property) => fc.assert(property, { seed: 1, numRuns: 500 });

test("Data comes back from its text as it was", () => {
  check(
    fc.property(data, (value) => expect(decodeData(encodeData(value, "value", base64), base64)).toEqual(value) && true),
  );
});

test("a script's JSON comes back as it was", () => {
  const withoutLongIntegers = fc.json().filter((json) => !/\d{16}/.test(json));
  const back = (json) => toJson(decodeData(fromJson(json), base64));
  check(fc.property(withoutLongIntegers, (json) => back(json) === JSON.stringify(JSON.parse(json))));
  check(fc.property(fc.bigInt(), (number) => back(`{"$1": [${number}]}`) === `{"$1":[${number}]}`));
});

test("text that is too deep or has a bad tag is refused", () => {
  for (const bad of ["[".repeat(101) + "]".repeat(101), '"$x"', '"$nzz"', '"$b!"'])
    expect(() => decodeData(bad, base64)).toThrow();
});
