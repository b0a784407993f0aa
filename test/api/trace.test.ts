import { createSandbox, run } from "sandglass";
import { expect, onTestFinished, test } from "vitest";

const traced = (code, options) => run({ language: "python", code }, { trace: true, ...options });
const textsOf = ({ variables }) =>
  Object.fromEntries(Object.entries(variables).map(([name, { text }]) => [name, text]));
const lastGlobals = ({ trace }) => trace.steps.at(-1).frames[0];

test("a recursion's steps have their lines, frames, values and output", async () => {
  const code = "def f(n):\n    print(n)\n    return n and n * f(n - 1)\nimport json; x = json.dumps(f(1))";
  const { trace, output } = await traced(code);
  const summary = trace.steps.map(({ event, line, frames, outputOffset, value }) =>
    [event, line, frames.map(({ name }) => name), JSON.stringify(output.slice(0, outputOffset)), value?.text]
      .join(" ")
      .trim(),
  );
  expect(summary).toEqual([
    'line 1 <module> ""',
    'line 4 <module> ""',
    'call 1 <module>,f ""',
    'line 2 <module>,f ""',
    'line 3 <module>,f "1\\n"',
    'call 1 <module>,f,f "1\\n"',
    'line 2 <module>,f,f "1\\n"',
    'line 3 <module>,f,f "1\\n0\\n"',
    'return 3 <module>,f,f "1\\n0\\n" 0',
    'return 3 <module>,f "1\\n0\\n" 0',
    'return 4 <module> "1\\n0\\n"',
  ]);
  expect(trace.steps[6].frames.slice(1).map(({ variables }) => variables)).toEqual(
    ["1", "0"].map((text) => ({ n: { type: "int", text } })),
  );
  expect([trace.steps[0].file, trace.truncated]).toEqual(["/workspace/main.py", false]);
});

test("its lines are those that sys.settrace reports", async () => {
  const code = `import sys
def work():
    for i in range(2): pass
    try: [1 / x for x in (1, 0)]
    except ZeroDivisionError: yield 1
seen = []
def note(frame, event, _): seen.append(f"{event} {frame.f_lineno}"); return note
if len(sys.argv) > 1: sys.settrace(note)
list(work()); sys.settrace(None); print(*seen, sep=",", end="")`;
  const { steps } = (await traced(code)).trace;
  const ours = steps.filter(({ frames }) => frames.length > 1).map(({ event, line }) => `${event} ${line}`);
  expect(ours.join()).toBe((await run(["python3", "a.py", "on"], { files: { "a.py": code } })).output);
});

test("shared objects have one ref, also inside others, and values read as repr has them", async () => {
  const result = await traced(`from collections import *
from dataclasses import dataclass
from enum import Enum
@dataclass
class Node: value: int; next: object = None
a = [1.5, "x", None]; b = a; c = list(a); grid = [a, a]; a.append(a)
chain, point = Node(1, Node(2)), namedtuple("P", "x y")(1, 2)
rest = ({"k": (1,)}, set(), deque([b"z"]), range(3), Enum("Color", "RED").RED, KeyError(1), 10 ** 5000)
long, __proto__x = list(range(1000)), 1`);
  const { variables } = lastGlobals(result);
  const { objects } = result.trace.steps.at(-1);
  expect([variables.b.ref, ...objects[variables.grid.ref].entries.map(([, { ref }]) => ref)]).toEqual(
    Array(3).fill(variables.a.ref),
  );
  expect(variables.c.ref).not.toBe(variables.a.ref);
  expect(textsOf(lastGlobals(result))).toMatchObject({
    a: "[1.5, 'x', None, [...]]",
    chain: "Node(value=1, next=Node(value=2, next=None))",
    point: "P(x=1, y=2)",
    rest: "({'k': (1,)}, set(), deque([b'z']), range(0, 3), Color.RED, KeyError(1), <int of 16610 bits>)",
    long: expect.stringMatching(/^\[0, 1, .*29, …\]$/),
  });
  expect([objects[variables.long.ref].omitted, "deque" in variables]).toEqual([970, false]);
});

test("looking runs none of the program's code, and changes nothing that it can see", async () => {
  const code = `import datetime, sys
armed = False
def trap(name, base):
    def method(*args):
        if armed: print("ran", name)
        return getattr(base, name)(*args)
    return method
NAMES = "__repr__ __str__ __len__ __iter__ __getattribute__ __getitem__ __eq__ __hash__ __bool__ __format__ items keys".split()
traps = lambda base: {name: trap(name, base) for name in NAMES if getattr(base, name, None)}
Meta = type("Meta", (type,), traps(type))
values = [Meta("T", (base,), traps(base))() for base in (object, list, dict, set, tuple, str, int, float, bytes, Exception)]
class Sly:
    __dict__ = property(lambda self: print("ran dict")); __class__ = property(lambda self: armed and print("ran class") or Sly)
class Zone(datetime.tzinfo): __repr__ = trap("__repr__", object)
class Mortal:
    def __del__(self): print("freed")
values += [Sly(), type(values[0]), {values[0]: 1}, datetime.time(tzinfo=Zone())]
numbers = (n for n in range(3))
armed = True
def f():
    m = Mortal(); count = sys.getrefcount(m); del m
    print(count, list(numbers), sys.gettrace())
f()
armed = False`;
  const [plain, looked] = [
    await run({ language: "python", code }),
    await traced(code, { trace: { maxSteps: 2000 }, timeoutMs: 150_000 }),
  ];
  expect([looked.output, looked.trace.truncated]).toEqual([plain.output, false]);
  expect(plain.output).toMatch(/^freed\n\d \[0, 1, 2\] None\n$/);
});

test("the program runs on past the last step, and a stop loses none", async () => {
  const finished = await traced("for n in range(5000):\n    pass\nprint(n)", { trace: { maxSteps: 7 } });
  expect([finished.output, finished.trace.steps.length, finished.trace.truncated]).toEqual(["4999\n", 7, true]);
  const stopped = await traced("n = 0\nwhile True:\n    n += 1", { fuel: 2e8, trace: { maxSteps: 50 } });
  expect([stopped.stoppedBy, stopped.trace.steps.length]).toEqual(["fuel", 50]);
});

test("a trace ends early rather than use up the program's time", async () => {
  const code = "grid = [[0] * 30 for _ in range(12)]\nfor n in range(40_000): grid[0][0] = n\nprint(n)";
  const { output, trace } = await traced(code, { timeoutMs: 2000, trace: { maxSteps: 100_000 } });
  expect([output, trace.truncated]).toEqual(["39999\n", true]);
});

test("a recursion meets its limit where it would untraced, and deep frames are left out", async () => {
  const code =
    "import sys; sys.setrecursionlimit(120)\ndef f(n):\n    try: return f(n + 1)\n    except RecursionError: return n\nprint(f(0))";
  const [plain, { output, trace }] = [await run({ language: "python", code }), await traced(code)];
  const { frames, omittedFrames } = trace.steps.at(-1);
  expect([output, trace.truncated, frames.length, frames[0].name]).toEqual([plain.output, true, 40, "<module>"]);
  expect(Number(frames.at(-1).variables.n.text)).toBe(omittedFrames + 38);
});

test("it follows the program's own modules, ends at an exception, and masks secrets", async () => {
  const options = { files: { "own.py": "def f(): raise ValueError('bad')" }, secrets: { KEY: "hunter2-hunter2" } };
  const result = await traced("import os, own\nkey = os.environ['KEY']; cut = 'x' * 150 + key\nown.f()", options);
  const raised = result.trace.steps.filter(({ event }) => event === "exception");
  expect(raised.map(({ file, value }) => `${file} ${value.text}`)).toEqual(
    ["own", "main"].map((name) => `/workspace/${name}.py ValueError('bad')`),
  );
  expect(textsOf(lastGlobals(result)).key).toBe("'***'");
  expect(JSON.stringify(result.trace)).not.toContain("hunt");
});

test("a cell can be traced, and only Python can", async () => {
  const box = await createSandbox();
  onTestFinished(() => box.destroy());
  const cells = await box.interpreter("python");
  await cells.run("x = 1");
  const { trace, value } = await cells.run("y = x + 1\ny", { trace: true });
  expect([value, ...trace.steps.map(({ event, line }) => `${event} ${line}`)]).toEqual([
    "2",
    "line 1",
    "line 2",
    "return 2",
  ]);
  expect(textsOf(trace.steps[2].frames[0])).toEqual({ x: "1", y: "2" });
  expect("trace" in (await cells.run("y"))).toBe(false);
  await expect(box.run("node -p 1", { trace: true })).rejects.toMatchObject({ code: "unsupported" });
  await expect(box.run("python3", { trace: { maxSteps: 0 } })).rejects.toMatchObject({ code: "invalid_argument" });
});
