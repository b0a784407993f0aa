import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseCommandLine } from "../../src/runtimes/javascript/command-line.ts";
import { TimerQueue } from "../../src/runtimes/javascript/guest/core/timer-queue.ts";
import { importedNames } from "../../src/runtimes/javascript/services/modules/module-text.ts";
import { describeJsonFault } from "../../src/runtimes/javascript/services/trace/json-fault.ts";

const seeded = { seed: 1, numRuns: 500 };

describe("JSON faults", () => {
  const damaged = fc
    .tuple(fc.json({ maxDepth: 3 }), fc.nat(), fc.nat(2), fc.constantFrom("", ...'{}[]",:\\-.e0x \nu'))
    .map(
      ([text, at, cut, added]) =>
        text.slice(0, at % (text.length + 1)) + added + text.slice((at % (text.length + 1)) + cut),
    );
  const native = (text) => {
    try {
      JSON.parse(text);
    } catch (error) {
      return error.message;
    }
  };

  test("are found in just the texts that JSON.parse refuses", () => {
    fc.assert(
      fc.property(damaged, (text) => (describeJsonFault(text) === undefined) === (native(text) === undefined)),
      seeded,
    );
  });

  test.runIf(process.version.startsWith("v20."))("are described as Node 20 describes them", () => {
    fc.assert(
      fc.property(damaged, (text) => void expect(describeJsonFault(text)).toBe(native(text))),
      { ...seeded, numRuns: 3000 },
    );
  });
});

test("importedNames never leaves out a name that is imported", () => {
  const gap = fc.constantFrom(" ", "\n", " /* import } */ ", " // export\n");
  const names = fc.uniqueArray(fc.constantFrom("a", "from", "$b", "promises", "é"), { minLength: 1 });
  const statement = fc.tuple(
    fc.constantFrom("import", "import x,", "export"),
    names,
    gap,
    gap,
    fc.constantFrom("'", '"'),
  );
  fc.assert(
    fc.property(fc.array(statement, { minLength: 1, maxLength: 3 }), (statements) => {
      const source = statements
        .map(
          ([head, list, inner, outer, quote]) => `${head} {${list.join(`,${inner}`)}} from${outer}${quote}fs${quote};`,
        )
        .join("\n");
      const found = importedNames(source, "fs");
      return found === undefined || statements.every(([, list]) => list.every((name) => found.includes(name)));
    }),
    seeded,
  );
  expect(importedNames("import fs, { a as b } from 'fs'", "fs")).toEqual(["a", "as", "b"]);
});

test("the command line gives every word to node's own arguments or the script's, in order", () => {
  const word = fc.constantFrom(
    "-e",
    "-p",
    "-pe",
    "-c",
    "-r",
    "--test",
    "--input-type=module",
    "--import",
    "--",
    "-",
    "-x",
    "a.js",
    "",
    "1 + 1",
  );
  fc.assert(
    fc.property(fc.array(word, { maxLength: 6 }), (args) => {
      const parsed = parseCommandLine(args);
      if ("exitCode" in parsed)
        return void expect(parsed).toMatchObject({ exitCode: 9, text: expect.stringMatching(/^node: /) });
      const rest = args.slice(parsed.execArgv.length);
      expect([...parsed.execArgv, ...rest]).toEqual(args);
      expect(parsed.operands).toEqual(rest[0] === "--" ? rest.slice(1) : rest);
    }),
    seeded,
  );
});

test("the timer queue gives alarms in order, whichever are removed", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(20), fc.boolean()), { maxLength: 60, size: "max" }), (entries) => {
      const queue = new TimerQueue();
      const alarms = entries.map(([idealMs, isRemoved], sequence) => ({ idealMs, sequence, isRemoved }));
      for (const alarm of alarms) queue.add(alarm);
      for (const alarm of alarms) if (alarm.isRemoved) queue.remove(alarm);
      const order = [];
      for (let first = queue.first; first; first = queue.first) {
        order.push(first);
        queue.remove(first);
      }
      expect(order).toEqual(alarms.filter(({ isRemoved }) => !isRemoved).sort((a, b) => a.idealMs - b.idealMs));
    }),
    seeded,
  );
});
