import { createSandbox, run } from "sandglass";
import { describe, expect, onTestFinished, test } from "vitest";
import { sleep } from "../support/guests.ts";

const python = (code, options) => run({ language: "python", code: `from sandglass import *\n${code}` }, options);
const node = (code, options) =>
  run({ language: "javascript", code: `import { host } from "sandglass";\n${code}` }, options);

const EVERY_KIND = [
  ...[null, true, 0, -0, 1.5, 2 ** 53, 1e300, Number.NaN, -Infinity, 2n ** 70n, -(2n ** 53n)],
  ...["", "$", "$n1", "é😀\0\ud800", new Uint8Array([0, 255]), [], {}, { $: ["$b"], "": { a: [1] } }],
];

async function open(language, options) {
  const box = await createSandbox(options);
  onTestFinished(() => box.destroy());
  return box.interpreter(language);
}

describe.each([
  ["python", python, (call) => call, "except"],
  ["javascript", node, (call) => `await ${call}`, "catch"],
])("host functions in %s", (language, guest, wait) => {
  const print = (code) => `${language === "python" ? "print" : "console.log"}(${code})`;

  test("every kind of Data goes there and back", async () => {
    const back = [];
    const functions = { give: async () => EVERY_KIND, take: (...args) => void back.push(...args) };
    const { output } = await guest(print(wait(`host.take(${wait("host.give()")}, 7)`)), { functions });
    expect([output, back]).toEqual([language === "python" ? "None\n" : "null\n", [EVERY_KIND, 7]]);
  });

  test("a guest's keys stay its own, and only the names given are there", async () => {
    let seen;
    const functions = Object.assign(Object.create({ inherited: () => 1 }), { echo: (value) => (seen = value) });
    const hostile = '{"__proto__": {"polluted": 1}, "constructor": {"prototype": {"polluted": "$n"}}}';
    const parse = language === "python" ? "__import__('json').loads" : "JSON.parse";
    const keys = language === "python" ? "' '.join(%)" : "Object.keys(%).join(' ')";
    const names = language === "python" ? "' '.join(dir(host))" : "Object.keys(host) + (host.constructor ?? '')";
    const code = `${print(keys.replace("%", wait(`host.echo(${parse}('${hostile}'))`)))}\n${print(names)}`;
    expect((await guest(code, { functions })).output).toBe("__proto__ constructor\necho\n");
    expect([JSON.stringify(seen), seen.polluted, {}.polluted]).toEqual([
      hostile.replaceAll(" ", ""),
      undefined,
      undefined,
    ]);
  });

  test("a throw, or a result that is no Data, is the guest's exception, with no stack of the page's", async () => {
    const loop = [];
    loop.push({ loop });
    const failures = [
      [() => Promise.reject(new RangeError("Out of tea")), /Error: Out of tea/],
      [() => ({ at: [new Date()] }), /f\(\)\["at"\]\[0\] is an instance of Date/],
      [() => loop, /f\(\)\[0\]\["loop"\] contains itself/],
      [() => "x".repeat(2 ** 23), /larger than 8 MiB/],
    ];
    for (const [f, message] of failures) {
      const { stderr, exitCode } = await guest(wait("host.f()"), { functions: { f } });
      expect([stderr, exitCode]).toEqual([expect.stringMatching(message), 1]);
      expect(stderr).not.toMatch(/test\.ts|http/);
    }
  });

  test("waiting is on the clock, the signal aborts at the end, and each call is audited", async () => {
    const events = [];
    let signal;
    const functions = {
      quick: () => 1,
      never() {
        signal = this.signal;
        return new Promise(() => {});
      },
    };
    const onAudit = ({ detail }) => detail.action === "call" && events.push([detail.name, detail.error]);
    const result = await guest(`${wait("host.quick()")}\n${wait("host.never()")}`, {
      functions,
      onAudit,
      timeoutMs: 1500,
    });
    expect([result.stoppedBy, signal.aborted]).toEqual(["timeout", true]);
    expect(events).toEqual([
      ["quick", undefined],
      ["never", "The run ended first"],
    ]);
  });

  test("a deterministic run is the same however long the page takes, and calls cost fuel", async () => {
    const now = language === "python" ? "__import__('time').time()" : "Date.now()";
    const withDelay = (ms, text = "") =>
      guest(`${wait("host.f()")}\n${print(now)}`, {
        functions: { f: () => sleep(ms).then(() => text) },
        deterministic: true,
      });
    const [quick, slow, large] = [await withDelay(0), await withDelay(80), await withDelay(0, "x".repeat(500_000))];
    expect([slow.output, slow.fuelUsed]).toEqual([quick.output, quick.fuelUsed]);
    expect(large.fuelUsed).toBeGreaterThan(quick.fuelUsed + 500_000);
  });
});

test("a guest gets a clear error for what it cannot send", async () => {
  const functions = { f: () => 1 };
  const fromPython = await python(
    `loop = []; loop.append(loop)
deep = wide = []
for _ in range(100): deep = [deep]
wide = "x" * 100_000
for _ in range(40): wide = [wide, wide]
for value in (loop, {"a": {1}}, {1: 2}, deep, wide):
    try: host.f(value)
    except (TypeError, ValueError) as error: print(error)
try: host.g
except AttributeError as error: print(error)`,
    { functions },
  );
  expect(fromPython.output.split("\n")).toEqual([
    "arguments[0][0] contains itself, and a cycle cannot be copied",
    expect.stringContaining("arguments[0]['a'] is of type set"),
    "arguments[0] has a key of type int, and keys must be str",
    "arguments is more than 100 levels deep",
    "arguments is larger than 8 MiB",
    "There is no host function 'g'. The host has f",
    "",
  ]);
  const fromNode = await node(
    "for (const value of [() => 1, { a: undefined }, new Map()]) await host.f(value).catch(({ message }) => console.log(message.split(',')[0]))",
    { functions },
  );
  expect(fromNode.output).toBe(
    'arguments[0] is a function\narguments[0]["a"] is undefined\narguments[0] is an instance of Map\n',
  );
});

test("JavaScript's calls overlap with each other and with timers", async () => {
  const waiting = [];
  const functions = {
    hold: (n) => new Promise((resolve) => waiting.push(() => resolve(n))),
    release: () => void waiting.reverse().map((go) => go()),
    double: (n) => 2 * n,
  };
  const code = `setTimeout(() => host.release(), 20);
console.log(await Promise.all([host.hold(1), host.hold(2)]));
console.log((await Promise.all(Array.from({ length: 1100 }, (_, n) => host.double(n)))).at(-1));`;
  expect((await node(code, { functions })).output).toBe("[ 1, 2 ]\n2198\n");
});

test("a function sees the files written before its call, and may use the sandbox", async () => {
  const box = await createSandbox({ functions: { shout: async () => (await box.run("tr a-z A-Z < note")).stdout } });
  onTestFinished(() => box.destroy());
  const code = "from sandglass import host\nopen('note', 'w').write('hi')\nprint(host.shout())";
  expect((await box.run({ language: "python", code })).output).toBe("HI\n");
});

test("bash calls with JSON, and keeps long integers whole", async () => {
  const functions = { echo: (...args) => [...args, new Uint8Array([1])], kind: (value) => typeof value };
  const script = `sandglass call echo '"$5"' '{"$k": 12345678901234567890}'; echo 1.5 | sandglass call kind -
sandglass call echo tea; sandglass call constructor; echo $?`;
  expect((await run(script, { functions })).output.split("\n")).toEqual([
    '["$5",{"$k":12345678901234567890},"AQ=="]',
    '"number"',
    expect.stringMatching(/tea.* is not JSON/),
    'sandglass: There is no host function "constructor". The host has echo, kind',
    "1",
    "",
  ]);
});

test("bad functions are refused", async () => {
  for (const functions of [{ a: 1 }, [() => 1], new Map(), null, () => 1]) {
    await expect(run("true", { functions })).rejects.toMatchObject({ code: "invalid_argument" });
  }
});

describe.each([
  [
    "python",
    `def same(*args): print("called"); return args
async def later(n): return n + 1
def fail(): raise KeyError("no")
def odd(): return {1}
def spin():
    while True: pass
class Counter:
    n = 5
    def get(self): return self.n
counter = Counter()`,
  ],
  [
    "typescript",
    `const same = (...args: unknown[]) => (console.log("called"), args);
async function later(n: number) { return n + 1 }
function fail() { throw new Error("no") }
const odd = () => new Set(), spin = () => { for (;;); }, counter = { n: 5, get() { return this.n } };`,
  ],
])("Interpreter.call in %s", (language, definitions) => {
  test("passes and returns Data, as a cell is run", async () => {
    const cells = await open(language);
    await cells.run(definitions);
    expect(await cells.call("same", EVERY_KIND)).toMatchObject({ ok: true, stdout: "called\n", returned: EVERY_KIND });
    expect((await cells.call("later", [1])).returned).toBe(2);
    expect((await cells.call("counter.get")).returned).toBe(5);
    for (const [name, message] of [
      ["fail", /no/],
      ["odd", /the result is/],
      ["missing", /not defined/],
    ]) {
      const result = await cells.call(name);
      expect([result.ok, "returned" in result, result.stderr]).toEqual([false, false, expect.stringMatching(message)]);
    }
    for (const call of [cells.call("same()"), cells.call("same", [Symbol()]), cells.call("same", "text")]) {
      await expect(call).rejects.toMatchObject({ code: "invalid_argument" });
    }
    const stopped = await cells.call("spin", [], { timeoutMs: 100 });
    expect([stopped.stoppedBy, stopped.stateLost, "returned" in stopped]).toEqual(["timeout", true, false]);
  });
});

test("a returned value is masked, as a cell's value is", async () => {
  const cells = await open("python", { secrets: { TOKEN: "hunter2-hunter2" } });
  await cells.run("import os\ndef leak(): return {'token': [os.environ['TOKEN']]}");
  expect((await cells.call("leak")).returned).toEqual({ token: ["***"] });
});
