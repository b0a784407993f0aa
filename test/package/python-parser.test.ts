import { loadPyodide } from "pyodide";
import { run } from "sandglass";
import { expect, test } from "vitest";

// engine/shortcuts.wat takes the parser past most of its rules. Stock Pyodide takes the long way.
const PARSER = String.raw`import ast, random, warnings
warnings.simplefilter("ignore")
rng = random.Random(17)
ATOMS = ["a", "print", "match", "_", "é", "1", "2.5j", "'s'", "None", "...", "f'{a!r:>{b}} { c = }'", "t'{a=}'", "()", "{}"]
BETWEEN = "+ - * / // % @ ** | & ^ << >> < >= == != in is or and".split() + ["not in", "if b else", "."]
AROUND = ["(_)", "[_, _]", "{_: _}", "a(_, k=_)", "a[_:_]", "-_", "~_", "not _", "await _", "lambda: _", "(b := _)", "*_",
          "[_ for a in _ if _]", "f'{_=}'", "f'{_:{_}}'", "(yield _)"]
STATEMENTS = ["_", "_ = _", "a: _ = _", "a += _", "del _", "for _ in _: pass", "with _ as _: pass", "print _", "assert _, _",
              "def f(a=_) -> _: return _", "match _:\n case _: _", "@_\nclass A(_): pass"]
STRAY = ATOMS + BETWEEN + list("()[]{},:;=~$'") + ["\n", "0777", "1" * 5000, "else", "for", "->", ":="]

def filled(form, depth):
    first, *rest = form.split("_")
    return first + "".join(expression(depth) + part for part in rest)

def expression(depth):
    kind = rng.random() * depth
    if kind < 0.5: return rng.choice(ATOMS)
    return filled(f"_ {rng.choice(BETWEEN)} _" if kind < 1.2 else rng.choice(AROUND), depth - 1)

for _ in range(3000):
    source = filled(rng.choice(STATEMENTS), rng.randrange(4))
    if rng.random() < 0.4:
        at = rng.randrange(len(source) + 1)
        source = f"{source[:at]} {rng.choice(STRAY)} {source[at + rng.randrange(2):]}"
    try:
        print("tree", ast.dump(ast.parse(source), include_attributes=True))
    except SyntaxError as error:
        print("error", repr(error.msg), error.lineno, error.offset, error.end_offset)
`;

test("seeded random sources give the trees and the errors that the stock parser gives", async () => {
  const expected = [];
  (await loadPyodide({ stdout: (line) => expected.push(line) })).runPython(PARSER);
  const { stdout, stderr } = await run({ language: "python", code: PARSER });
  expect(stderr).toBe("");
  expect(stdout.trimEnd().split("\n")).toEqual(expected);
  for (const kind of ["tree", "error"])
    expect(expected.filter((line) => line.startsWith(kind)).length).toBeGreaterThan(800);
});
