import assert from "node:assert/strict";
import { test } from "node:test";
import { roman } from "./roman.js";

test("adds letters up", () => {
  assert.equal(roman(3), "III");
  assert.equal(roman(27), "XXVII");
});

test("writes four and nine by subtracting", () => {
  assert.equal(roman(4), "IV");
  assert.equal(roman(99), "XCIX");
});

test("writes forty by subtracting", () => {
  assert.equal(roman(42), "XLII");
});
