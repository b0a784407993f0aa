import { createSandbox, run } from "sandglass";
import { evaluate } from "sandglass/eval";
import { describe, expect, test } from "vitest";
import { capabilities } from "../support/guests.ts";

const py = (code) => ({ language: "python", code });

test.each([false, true])("two readings of the time of day differ, with deterministic: %s", async (deterministic) => {
  const code = "from datetime import datetime\ntimes = [datetime.now() for _ in range(100)]\nprint(len(set(times)))";
  expect((await run(py(code), { deterministic })).stdout).toBe("100\n");
});

describe("what Python has printed", () => {
  const PRINTS = "for i in range(5): print(i, end=' ')\n";

  test.each([
    ["fuel", "while True: pass", { fuel: 3e8 }],
    ["timeout", "import time; time.sleep(100)", { timeoutMs: 1000 }],
    ["timeout", "10**10**9", { timeoutMs: 1000 }],
  ])("survives a stop for %s in %j", async (stoppedBy, rest, limits) => {
    expect(await run(py(PRINTS + rest), limits)).toMatchObject({ stoppedBy, stdout: "0 1 2 3 4 " });
  });

  test("survives in a file, in stderr, and through a new text wrapper", async () => {
    const code = `import io, sys
sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8")
${PRINTS}sys.stdout.buffer.write(b"!")
sys.stderr.write("a"); sys.stderr.write("b")
while True: pass`;
    const box = await createSandbox({ files: { "main.py": code } });
    expect(await box.run("python3 main.py > out", { fuel: 3e8 })).toMatchObject({ stoppedBy: "fuel", stderr: "ab" });
    expect(await box.files.read("out")).toBe("0 1 2 3 4 !");
  });

  test("survives a crash, and an exit that flushes nothing", async () => {
    const crash = await run(py(`import ctypes\n${PRINTS}ctypes.string_at(2**31 - 8, 4)`));
    expect(crash).toMatchObject({ ok: false, stdout: "0 1 2 3 4 " });
    expect((await run(py(`import os\n${PRINTS}os._exit(0)`))).stdout).toBe("0 1 2 3 4 ");
  });

  test("keeps its order with other writes, and stops at the limit", async () => {
    const code = "import os, sys\nfor i in range(3): print(i, end=''); os.write(2, b'e'); print('o', end='')";
    expect((await run("python3 main.py 2>&1", { files: { "main.py": code } })).stdout).toBe("0eo1eo2eo");
    const flood = await run(py("for i in range(100): print(end='x')"), { maxOutputBytes: 10 });
    expect(flood).toMatchObject({ stoppedBy: "output", stdout: "x".repeat(10) });
  });
});

describe("words of 64 bits", () => {
  test("are for the program, while a package sees the machine's own", async () => {
    const sizes = `import array, ctypes, struct, sys
from sys import maxsize
def sizes():
    return maxsize, sys.maxsize, struct.calcsize("P"), len(struct.pack("l", 1)), array.array("l").itemsize, ctypes.sizeof(ctypes.c_long)
`;
    const files = { "/usr/local/lib/python3.14/site-packages/native.py": sizes };
    const code = `import native\n${sizes}for each in (native.sizes, sizes) * 2: print(*each())`;
    const { stdout, stderr } = await run(py(code), { files });
    const expected = "2147483647 2147483647 4 4 4 4\n9223372036854775807 9223372036854775807 8 8 8 8\n";
    expect([stdout, stderr]).toEqual([expected.repeat(2), ""]);
  });

  test("give text the hashes and the order of PYTHONHASHSEED=0", async () => {
    const { stdout } = await run(py("print(hash('a'), hash(('ab', b'0123456789', None)), *set('sandglass'))"));
    expect(stdout).toBe("4644417185603328019 -5017392721459070305 d n s g a l\n");
  });

  test("do not make packed keys collide", async () => {
    const fuelFor = async (count) =>
      (await run(py(`keys = range(0, ${count} << 32, 1 << 32)\nset(keys), dict.fromkeys(keys)`))).fuelUsed;
    expect(await fuelFor(80_000)).toBeLessThan(6 * (await fuelFor(20_000)));
  });

  test("leave a hash that takes for ever open to a stop", async () => {
    const code =
      "t = ()\nfor i in range(200): t = (t, t, [(i, j) for j in range(9)][0])\nfor i in range(10**9): hash((t, i))";
    expect((await run(py(code), { fuel: 3e8 })).stoppedBy).toBe("fuel");
  });

  test("are unsupported in an eval where they cannot be had, as is an absent locale", async () => {
    const codes = [
      "import zlib; zlib.decompressobj().decompress(b'', 2**40)",
      "import locale; locale.setlocale(0, 'fi_FI')",
    ];
    const { results } = await evaluate(codes.map((code, id) => ({ id: `${id}`, expect: {}, ...py(code) })));
    expect(results.map(({ verdict }) => verdict)).toEqual(["unsupported", "unsupported"]);
  });
});

test("TZ chooses the local time of a run and of a cell", async () => {
  const code = "import time; print(time.strftime('%H:%M %Z', time.localtime(0)))";
  expect(await run(py(code), { env: { TZ: "Asia/Tokyo" } })).toMatchObject({ stdout: "09:00 JST\n", stderr: "" });
  const interpreter = await (await createSandbox()).interpreter("python");
  expect((await interpreter.run(code, { env: { TZ: "Asia/Tokyo" } })).stdout).toBe("09:00 JST\n");
  expect((await interpreter.run(code)).stdout).toBe("00:00 UTC\n");
  await interpreter.close();
});

test.runIf(capabilities.has("sync-subprocess"))("a mapped file is shared with a child", async () => {
  const code = `import mmap, os
shared = mmap.mmap(os.open("data", os.O_RDWR), 0)
shared[0:1] = b"a"
os.system("cat data; printf xy 1<> data")
print(shared[:])`;
  expect((await run(py(code), { files: { data: "012" } })).stdout).toBe("a12b'xy2'\n");
});

test("a deterministic wait that nothing ends lasts until the time limit, unless an alarm ends it", async () => {
  const options = { deterministic: true, timeoutMs: 2500 };
  const wait = "import signal, sys, threading\nthreading.Event().wait()";
  expect(await run(py(wait), options)).toMatchObject({ stoppedBy: "timeout", stderr: "" });
  const alarm = "signal.signal(signal.SIGALRM, lambda *_: sys.exit(3)); signal.alarm(9999)\n";
  expect((await run(py(wait.replace("\n", `\n${alarm}`)), options)).exitCode).toBe(3);
});
