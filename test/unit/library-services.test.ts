import { expect, test } from "vitest";
import createIntlService from "../../src/runtimes/javascript/services/intl.ts";
import createTextService from "../../src/runtimes/javascript/services/text.ts";
import createUrlService from "../../src/runtimes/javascript/services/url.ts";
import { context } from "../support/library-on-host.ts";

test("Intl builds and calls only what it lists", () => {
  const intl = createIntlService(context);
  expect(() => intl.check('["constructor",[]]')).toThrow("not available");
  expect(() => intl.call('["NumberFormat",[]]', "constructor")).toThrow("no such method");
  expect(() => intl.compare('["NumberFormat",[]]', "a", "b")).toThrow("Expected an Intl.Collator");
  expect(() => intl.check(JSON.stringify(["Collator", [], { x: "x".repeat(5000) }]))).toThrow(RangeError);
});

test("a number's exponent cannot make the host write a huge text", () => {
  expect(createIntlService(context).call('["NumberFormat",[]]', "format", "1e999999")).toBe("∞");
});

test("only the parts of a URL can be set", () => {
  expect(() => createUrlService(context).change("http://a/", "__proto__", "x")).toThrow("No such part");
});

test("a slow search is stopped by its bill", () => {
  let spent = 0;
  const charge = (units) => {
    spent += units;
    if (spent > 1e6) throw new Error("out of fuel");
  };
  const needle = new Uint8Array(10_000).fill(1, -1);
  expect(() => createTextService({ ...context, charge }).find(new Uint8Array(1e6), needle, 0, 1)).toThrow(
    "out of fuel",
  );
  expect(spent).toBeLessThan(2e6);
});

test("an open decoder counts as memory until its last part", () => {
  let held = 0;
  const hold = () => {
    held++;
    return () => held--;
  };
  const text = createTextService({ ...context, hold });
  const id = text.openDecoder("utf-8", false, false);
  expect([text.decodePart(id, Uint8Array.of(0xc3), false), held]).toEqual(["", 1]);
  expect([text.decodePart(id, Uint8Array.of(0xa9), true), held]).toEqual(["é", 0]);
});
