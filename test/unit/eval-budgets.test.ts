import { expect, test } from "vitest";
import { optionsFor, optionsForReference, runWithBackstop } from "../../src/eval/budgets.ts";

const SAMPLE = { id: "a", language: "python", code: "", source: { format: "HumanEval" } };
const BLOCKED = { language: "python", code: "import select; select.select([], [], [])" } as const;

test("a sample and a reference start with a minute, however much fuel they have", () => {
  const budgets = [
    optionsFor(SAMPLE, {}),
    optionsFor({ ...SAMPLE, limits: { fuel: 1e11 } }, {}),
    optionsFor({ ...SAMPLE, source: { format: "HumanEval", isReference: true } }, {}),
    optionsForReference(SAMPLE, { timeoutMs: 5 }),
  ];
  for (const { backstopMs, timeoutMs } of budgets) expect([backstopMs, timeoutMs]).toEqual([60_000, undefined]);
  expect(optionsFor(SAMPLE, {}, 1e10).backstopMs).toBe(160_000);
});

test("a program that waits for ever ends at the backstop", async () => {
  const result = await runWithBackstop(BLOCKED, { ...optionsFor(SAMPLE, {}), backstopMs: 200 });
  expect(result.stoppedBy).toBe("timeout");
});

test("so does one that works first, once more time has brought it no further", async () => {
  const code = `sum(range(100_000))\n${BLOCKED.code}`;
  const result = await runWithBackstop({ ...BLOCKED, code }, { ...optionsFor(SAMPLE, {}), backstopMs: 200 });
  expect(result.stoppedBy).toBe("timeout");
  expect(result.fuelUsed).toBeGreaterThan(200 * 1e4);
});

test("one that is still at work then goes on to the end of its fuel, unless it was given a timeout", async () => {
  const spinning = { language: "python", code: "while True: pass" } as const;
  const options = { deterministic: true, fuel: 3e9, backstopMs: 200 };
  expect(await runWithBackstop(spinning, options)).toMatchObject({ stoppedBy: "fuel", fuelUsed: 3e9 });
  expect((await runWithBackstop(spinning, { ...options, timeoutMs: 50 })).stoppedBy).toBe("timeout");
});
