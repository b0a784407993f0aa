import { run } from "sandglass";
import { describe, expect, test } from "vitest";
import { capabilities } from "../support/guests.ts";

const runPy = (code, options) => run({ language: "python", code }, options);
const printedBy = async (code, options) => (await runPy(code, options)).output;

describe("a thread that only computes", () => {
  test.each([
    ["in a loop", "while True: pass"],
    ["in a loop that calls C", "while True: len(str(1))"],
    ["in a generator", "for _ in (n for n in iter(int, 1)): pass"],
    ["by recursion", "f = lambda n: n and f(n - 1) + f(n - 1); f(90)"],
  ])("%s lets a join time out", async (_how, body) => {
    const code = `import threading\ndef spin():\n    ${body}\nthread = threading.Thread(target=spin, daemon=True)
thread.start(); thread.join(0.1); print(thread.is_alive())`;
    expect(await printedBy(code, { timeoutMs: 10_000 })).toBe("True\n");
  });

  test("takes turns that lose nothing, in the same order on every run", async () => {
    const code = `import threading
turns, total, lock = [], 0, threading.Lock()
def work(name):
    global total
    for i in range(300_000):
        try:
            if i % 1000 == 0: raise KeyError(i)
        except KeyError:
            with lock: total += 1
        if turns[-1:] != [name]: turns.append(name)
threads = [threading.Thread(target=work, args=[name]) for name in "ab"]
for thread in threads: thread.start()
work("m")
for thread in threads: thread.join()
print(total, "".join(turns))`;
    const [first, second] = [
      await printedBy(code, { deterministic: true }),
      await printedBy(code, { deterministic: true }),
    ];
    expect(first).toMatch(/^900 [abm]{9,}\n$/);
    expect(second).toBe(first);
  });

  test("sees a flag that another sets, and the main one is preempted too", async () => {
    const code = `import threading, time
done = False
def finish():
    global done
    time.sleep(0.05); done = True
threading.Thread(target=finish).start()
while not done: pass
print(time.thread_time() > 0)`;
    expect(await printedBy(code)).toBe("True\n");
  });
});

test("_thread starts threads, and its locks wait for them", async () => {
  const code = `import _thread
done = _thread.allocate_lock(); done.acquire()
ident = _thread.start_new_thread(lambda word: (print(word, _thread.get_ident() == ident), done.release()), ("worker",))
done.acquire()`;
  expect(await printedBy(code)).toBe("worker True\n");
});

describe("multiprocessing", () => {
  const main = (definitions, body) =>
    `import multiprocessing as mp, os, time\n${definitions}\nif __name__ == "__main__":\n${body.replace(/^/gm, "    ")}`;

  test("pools run in other processes, whatever the tree has under the snippet's name", async () => {
    const code = main(
      "def square(n): return n * n, os.getpid()\ndef fail(): raise KeyError('fig')",
      `from concurrent.futures import ProcessPoolExecutor
from multiprocessing.pool import ThreadPool
with mp.Pool(2) as pool: squares, pids = zip(*pool.map(square, range(4)))
print(squares, os.getpid() in pids)
with ProcessPoolExecutor(2) as pool: print(pool.submit(square, 5).result()[0], repr(pool.submit(fail).exception()), len(pool.submit(bytes, 500_000).result()))
with ThreadPool(3) as pool: print(pool.starmap(pow, [(2, 3), (3, 2)]))`,
    );
    expect(await runPy(code, { files: { "main.py": "print('other')" } })).toMatchObject({
      output: "(0, 1, 4, 9) False\n25 KeyError('fig') 500000\n[8, 9]\n",
      artifacts: {},
    });
  });

  test("processes share queues, pipes, values and a manager's objects", async () => {
    const code = main(
      `def work(jobs, pipe, count, shared):
    while (job := jobs.get()) is not None:
        with count.get_lock(): count.value += job
    shared[pipe.recv()] = 1
    pipe.send("pong")
    raise SystemExit(3)`,
      `jobs, (near, far), count = mp.Queue(), mp.Pipe(), mp.Value("i", 0)
with mp.Manager() as manager:
    shared = manager.dict()
    child = mp.Process(target=work, args=(jobs, far, count, shared)); child.start()
    for job in (1, 2, 3, None): jobs.put(job)
    near.send("ping"); print(near.recv()); child.join()
    print(count.value, dict(shared), child.exitcode)`,
    );
    expect(await printedBy(code)).toBe("pong\n6 {'ping': 1} 3\n");
  });

  test("a child that never ends can be given up on", async () => {
    const code = main(
      "def spin():\n    while True: pass",
      "child = mp.Process(target=spin); child.start(); child.join(1)\nchild.terminate(); child.join(); print(child.exitcode)",
    );
    expect(await printedBy(code)).toBe("-15\n");
    expect(await printedBy(main("", "mp.get_context('fork').Process().start()"))).toMatch(/'fork' is not available/);
  });
});

test("shelve keeps objects in a file", async () => {
  const code = `import dbm, shelve
with shelve.open("a shelf?") as shelf: shelf["é"], shelf["b"] = [1, {2}], 0; del shelf["b"]
with shelve.open("a shelf?", "r") as shelf: print(dict(shelf), "b" in shelf, dbm.whichdb("a shelf?"))
try: dbm.open("absent")
except dbm.error as error: print(error)`;
  expect(await printedBy(code)).toBe(
    "{'é': [1, {2}]} False dbm.sqlite3\ndb file doesn't exist; use 'c' or 'n' flag to create a new db\n",
  );
});

test("resource reports the sandbox's limits, and refuses those that it cannot enforce", async () => {
  const code = `from resource import *
setrlimit(RLIMIT_STACK, (RLIM_INFINITY, RLIM_INFINITY))
print(getrlimit(RLIMIT_AS)[0] >> 20, getrlimit(RLIMIT_STACK), getrusage(RUSAGE_SELF).ru_maxrss > 4000)
setrlimit(RLIMIT_CPU, (1, 1))`;
  expect(await runPy(code)).toMatchObject({
    stdout: "256 (-1, -1) True\n",
    stderr: expect.stringContaining("not supported in this sandbox"),
  });
});

test("hashlib has the published values of RIPEMD-160 and SHA-512/t", async () => {
  const code = `import hashlib
for name in ("ripemd160", "SHA512-224", "sha512_256"): print(hashlib.new(name, b"abc").hexdigest())
pieces = hashlib.new("ripemd160")
for _ in range(8): pieces.copy().update(b"x"); pieces.update(b"1234567890")
print(pieces.hexdigest())`;
  expect((await printedBy(code)).split("\n")).toEqual([
    "8eb208f7e05d987a9b044a8e98c6b087f15a0bfc",
    "4634270f707b6a54daae7530460842e20e37ed265ceee9a43e8924aa",
    "53048e2681941ef99b2e29b76b4c7dabe4c2d0c634fc6d46e0e2f13107e7af23",
    "9b752e45573d4b39f4dbd3323cab82bf63326bfb",
    "",
  ]);
});

test("-X dev shows warnings, and asyncio has its prompt", async () => {
  const line = `python3 -X dev -c 'import sys; open("a", "w"); print(sys.flags.dev_mode)' 2>&1 | grep -o 'ResourceWarning: unclosed\\|True'
echo 'print("got", await asyncio.sleep(0, 21))' | python3 -m asyncio 2>/dev/null | grep -o 'got 21'`;
  expect((await run(line)).output).toBe("ResourceWarning: unclosed\nTrue\ngot 21\n");
});

test.runIf(capabilities.has("deep-stack"))("a cached function recurses 15,000 deep", async () => {
  const code = `import functools, sys; sys.setrecursionlimit(10**6)
@functools.cache\ndef f(n): return n and 1 + f(n - 1)\nprint(f(15_000))`;
  expect(await printedBy(code)).toBe("15000\n");
});
