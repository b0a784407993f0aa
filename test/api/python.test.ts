import { createSandbox, preload, run } from "sandglass";
import { describe, expect, test } from "vitest";
import { Variable } from "../../src/runtimes/python/engine/layout.ts";
import { keyboard, printed } from "../support/guests.ts";

const py = (code) => ({ language: "python", code });
const runPy = (code, options) => run(py(code), options);
const lastLine = ({ stderr }) => stderr.trimEnd().split("\n").at(-1);

describe("the program", () => {
  test("preloads with progress", async () => {
    const seen = [];
    await preload(["python"], (loaded, total) => seen.push([loaded, total]));
    const [loaded, total] = seen.at(-1);
    expect(loaded).toBe(total);
    expect(total).toBeLessThan(12_100_000);
  });

  test.each(["python", "Py", "python3"])("a snippet may be in %s", async (language) => {
    expect(await run({ language, code: "print(6 * 7)" })).toMatchObject({ ok: true, output: "42\n", artifacts: {} });
  });

  test.each(["python", "python3", "/usr/bin/python3"])("%s gives its version", async (program) => {
    expect((await run([program, "--version"])).stdout).toMatch(/^Python 3\.14\.\d+\n$/);
  });

  test("gets the run's environment and folder", async () => {
    const code = "import os, helper; print(os.environ['A'], os.getcwd(), helper.X, os.path.expanduser('~'))";
    const options = { cwd: "/tmp", env: { A: "é=1", PYTHONPATH: "/workspace" }, files: { "helper.py": "X = 1" } };
    expect(await runPy(code, options)).toMatchObject({ output: "é=1 /tmp 1 /home/user\n" });
  });

  test("refuses an option that it lacks", async () => {
    const result = await run(["python3", "-X", "tracemalloc", "-c", "print(1)"]);
    expect(result).toMatchObject({ exitCode: 2, stdout: "", stderr: expect.stringContaining("-X tracemalloc") });
  });

  test("reads statements with -i", async () => {
    const result = await run(["python3", "-qi"], { stdin: "x = 6\nx * 7\n1 / 0\nx\n" });
    expect(result).toMatchObject({ ok: true, stdout: "42\n6\n", stderr: expect.stringContaining("ZeroDivisionError") });
  });

  test("prints a traceback with the program's lines and no others", async () => {
    const { stderr, exitCode } = await runPy("import time\ndef rest():\n    time.sleep(-1)\nrest()");
    expect(exitCode).toBe(1);
    expect(stderr.match(/File .*\n.*/g)).toEqual([
      'File "/workspace/main.py", line 4, in <module>\n    rest()',
      'File "/workspace/main.py", line 3, in rest\n    time.sleep(-1)',
    ]);
  });

  test.each([
    ["import numpy as np", "numpy is not available in this sandbox"],
    ["from pandas.io import json", "pandas is not available in this sandbox"],
    ["import tkinter", "The standard module tkinter is not available"],
  ])("says what is missing for %s", async (code, message) => {
    expect(lastLine(await runPy(code))).toContain(message);
  });

  test.each([
    ["raise KeyboardInterrupt", 130],
    ["import os; os.abort()", 134],
    ["import os, signal; os.kill(os.getpid(), signal.SIGTERM)", 143],
  ])("%s exits as a shell would report it", async (code, exitCode) => {
    expect(await runPy(code)).toMatchObject({ exitCode, stoppedBy: null });
  });

  test("flushes files that it never closed", async () => {
    const code = `import sys
a = open("a", "w"); a.write("global")
class Cycle: pass
c = Cycle(); c.me, c.file = c, open("b", "w"); c.file.write("cycle"); del c
sys.kept = open("c", "w"); sys.kept.write("library")
sys.stdout = open("d", "w"); print("stdout", end="")
raise SystemExit(3)`;
    const { artifacts } = await runPy(code);
    const texts = Object.entries(artifacts).map(([name, bytes]) => [name, new TextDecoder().decode(bytes)]);
    expect(Object.fromEntries(texts)).toEqual({ a: "global", b: "cycle", c: "library", d: "stdout" });
  });

  test("shares its files with JavaScript, and leaves none of its own", async () => {
    const box = await createSandbox({ files: { "helper.py": "X = 21" }, diskBytes: 1000 });
    await box.run(py("import helper, sqlite3, pathlib; pathlib.Path('x.json').write_text(str(helper.X))"));
    expect((await box.run(["node", "-p", "require('./x.json') * 2"])).stdout).toBe("42\n");
    expect((await box.files.list()).map(({ path }) => path)).toEqual(["/workspace/helper.py", "/workspace/x.json"]);
    expect(await box.files.exists("/usr/lib")).toBe(false);
    await box.destroy();
  });

  test("can import every module that it ships", async () => {
    const code = `import importlib, pkgutil, sys, io, contextlib
for module in pkgutil.iter_modules([sys._stdlib_dir]):
    try:
        with contextlib.redirect_stdout(io.StringIO()): importlib.import_module(module.name)
    except ImportError as error: print(module.name, error.name)`;
    expect(await runPy(code, { timeoutMs: 50_000 })).toMatchObject({ ok: true, stdout: "" });
  });

  test("shows a prompt before it waits for input", async () => {
    const { stdin, type, end } = keyboard();
    const running = runPy("print('Hello', input('Name? '))\ninput()", { stdin });
    await printed(running, "Name? ");
    type("Ada\n");
    end();
    const result = await running;
    expect([result.stdout, lastLine(result)]).toEqual(["Name? Hello Ada\n", "EOFError: EOF when reading a line"]);
  });
});

describe("each run is fresh", () => {
  test("after one that changes modules and overwrites the interpreter", async () => {
    const probe =
      "import builtins, json, math, os; print(math.pi, json.dumps(1), hasattr(builtins, 'x'), 'X' in os.environ)";
    const before = await runPy(probe, { deterministic: true });
    await runPy(`import builtins, ctypes, json, math, os
math.pi = json.dumps = builtins.x = 0; os.environ["X"] = "1"
ctypes.memset(1024, 1, 4_000_000)`);
    const after = await runPy(probe, { deterministic: true });
    expect(before.output).toBe("3.141592653589793 1 False False\n");
    expect([after.output, after.fuelUsed]).toEqual([before.output, before.fuelUsed]);
  });

  test("with nothing of an earlier run left in memory", async () => {
    await runPy("left = [b'left' + b'over' * i for i in range(1, 900)]; import os; os._exit(0)");
    // A new read buffer is not cleared, so the heap grows over whatever was there.
    const code = `import io, re; from _sandglass.internals import memory, words
reader = io.BufferedReader(io.BytesIO(), 3 << 20)
print(re.search(b"left(over){9}", memory[8 : words[${Variable.heapEnd} // 4]]))`;
    expect((await runPy(code)).output).toBe("None\n");
  });

  test("with new random numbers", async () => {
    const code = "import random, tempfile, uuid; print(random.random(), uuid.uuid4(), tempfile.mktemp())";
    const [first, second] = [(await runPy(code)).stdout.split(" "), (await runPy(code)).stdout.split(" ")];
    expect(first).toHaveLength(3);
    expect(first.filter((word, index) => word === second[index])).toEqual([]);
  });

  test("also when runs overlap", async () => {
    const code = (n) => `import time, math; math.mine = ${n}; time.sleep(0.02); print(math.mine)`;
    const results = await Promise.all([0, 1, 2, 3, 4, 5].map((n) => runPy(code(n))));
    expect(results.map(({ output }) => output).join("")).toBe("0\n1\n2\n3\n4\n5\n");
  });
});

describe("the seal", () => {
  test.each([
    ["import js", /js is not available/],
    ["import pyodide", /pyodide is not available/],
    ["import pyodide_js", /pyodide_js is not available/],
    ["import _pyodide_core", /_pyodide_core is not available/],
    ["import _testinternalcapi", /_testinternalcapi is not available/],
    ["import os; os.fork()", /^OSError: \[Errno 38\]/],
    ["import os; os.execv('/bin/sh', ['sh'])", /^OSError: .*os\.exec\* is not available/],
    ["import os; os.execlp('sh', 'sh')", /^OSError: .*os\.exec\* is not available/],
    ["import socket; socket.socket(type=socket.SOCK_DGRAM)", /^OSError: .* TCP sockets only/],
    ["import ctypes; ctypes.CDLL('libc.so.6')", /^OSError: libc.so.6: cannot open shared object file/],
    ["import ctypes; ctypes.CDLL(None).emscripten_run_script", /^AttributeError: undefined symbol/],
    ["open('ext.so', 'w').close(); import ext", /^ImportError: .*ext.so: it is not WebAssembly/],
    ["open('/etc/passwd')", /^FileNotFoundError/],
    ["import os; open(os.__file__, 'a')", /^OSError: \[Errno 30\] Read-only/],
    ["import os; os.remove(os.__file__)", /^OSError: \[Errno 30\] Read-only/],
    ["open(b'\\xff', 'w')", /^OSError: \[Errno 84\]/],
    ["import os; os.read(os.pipe()[0], 1)", /^OSError: \[Errno 35\] Resource deadlock/],
  ])("%s is an ordinary exception", async (code, message) => {
    const result = await runPy(code);
    expect(result).toMatchObject({ exitCode: 1, stoppedBy: null });
    expect(lastLine(result)).toMatch(message);
  });

  test("shows nothing of the host", async () => {
    const code = "import os; print(sorted(os.environ), sorted(os.listdir('/')))";
    expect((await runPy(code)).output).toBe(
      "['HOME', 'LANG', 'PATH', 'PWD', 'USER'] ['dev', 'home', 'tmp', 'usr', 'workspace']\n",
    );
  });

  test("a call into the JavaScript bridge by its address ends that run alone", async () => {
    const result = await runPy("import ctypes; ctypes.PYFUNCTYPE(ctypes.c_int)(1)()");
    expect(result).toMatchObject({ stoppedBy: "crash", stderr: expect.stringContaining("does not provide") });
    expect((await runPy("print(1)")).output).toBe("1\n");
  });
});

describe("threads", () => {
  test("sleep at the same time", async () => {
    const code = `import time; from concurrent.futures import ThreadPoolExecutor
start = time.monotonic()
with ThreadPoolExecutor(200) as pool: list(pool.map(time.sleep, [60] * 200))
print(round((time.monotonic() - start) / 60))`;
    expect((await runPy(code, { deterministic: true })).output).toBe("1\n");
  });

  test("say so when a wait inside a callback from C cannot end", async () => {
    const code = `import threading
go = threading.Event()
thread = threading.Thread(target=lambda: list(map(lambda _: go.wait(), [1])))
thread.start(); go.set(); thread.join(); print("ended")`;
    const result = await runPy(code);
    expect(result.stdout).toBe("ended\n");
    expect(lastLine(result)).toMatch(/^RuntimeError: this thread is waiting inside a callback from C/);
  });

  test("leave a signal's exception to the main thread", async () => {
    const code = `import signal, threading, time
signal.signal(signal.SIGALRM, signal.default_int_handler); signal.alarm(1)
thread = threading.Thread(target=time.sleep, args=(99,), daemon=True); thread.start()
try: thread.join()
except KeyboardInterrupt: print("main", thread.is_alive())`;
    expect((await runPy(code, { deterministic: true })).output).toBe("main True\n");
  });
});
