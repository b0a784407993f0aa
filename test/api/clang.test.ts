import { createSandbox, preload, run } from "sandglass";
import { clang } from "sandglass/clang";
import { evaluate } from "sandglass/eval";
import { describe, expect, test } from "vitest";
import { capabilities, isBrowser, keyboard, printed } from "../support/guests.ts";

const runtimes = [clang()];
const runC = (code, options) => run({ language: "c", code }, { runtimes, ...options });

// One program with many parts, since each compile takes about a second.
const PARTS = `#include <assert.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
static jmp_buf back;
int table[5000][5000];
static long long sum(int n, double step) { return n ? sum(n - 1, step) * 3 % 1000003 + (int)step : 0; }
static int leave(int n) { if (!n) exit(7); return leave(n - 1) * 3 % 7; }
int main(void) {
  char part;
  int n;
  printf("Which? ");
  scanf("%c %d", &part, &n);
  if (part == 'd') printf("%lld\\n", sum(n, 2));
  if (part == 'e') return leave(n);
  if (part == 'j') { if (!setjmp(back)) longjmp(back, 1); printf("%.2Lf\\n", n / 4.0L); }
  if (part == 'm') for (;;) if (!(*(void *volatile *)back = malloc(n))) return 3;
  if (part == 'r') { srand(n); printf("%d\\n", rand()); }
  if (part == 'z') { table[4999][n] = n; printf("%d %d\\n", table[4999][4999], table[n][n - 1]); }
  if (part == 'l') for (;;) {}
  assert(part != 'a');
}`;

// Loading the compiler takes seconds, and the other two hosts between them cover JSPI and its absence.
const compiles = capabilities.has("deep-stack");

test.runIf(compiles)("preload takes the runtime, and counts its files", async () => {
  const seen = [];
  await preload(["c", ...runtimes], (loaded, total) => seen.push([loaded, total]));
  const [loaded, total] = seen.at(-1);
  expect(loaded).toBe(total);
  expect(total).toBeGreaterThan(100e6);
});

describe.runIf(compiles)("a C snippet", () => {
  test("runs, leaves no file, and costs the same fuel when its build is remembered", async () => {
    const options = { stdin: "j 5", deterministic: true, diskBytes: 0 };
    const first = await runC(PARTS, options);
    expect(first).toMatchObject({ ok: true, output: "Which? 1.25\n", artifacts: {} });
    const { fuelUsed, peakMemoryBytes } = first;
    expect(await runC(PARTS, options)).toMatchObject({ output: first.output, fuelUsed, peakMemoryBytes });
  });

  test("shows its prompt before it waits for input", async () => {
    const { stdin, type } = keyboard();
    const running = runC(PARTS, { stdin });
    await printed(running, "Which? ");
    type("d 1\n");
    expect((await running).stdout).toBe("Which? 2\n");
  });

  test("recurses 200,000 deep, and can exit from there", async () => {
    let sum = 0;
    for (let n = 0; n < 200_000; n++) sum = ((sum * 3) % 1000003) + 2;
    expect((await runC(PARTS, { stdin: "d 200000" })).output).toBe(`Which? ${sum}\n`);
    expect((await runC(PARTS, { stdin: "e 200000" })).exitCode).toBe(7);
  });

  test("is held to the limits", async () => {
    expect(await runC(PARTS, { stdin: "l 0", timeoutMs: 300 })).toMatchObject({ stoppedBy: "timeout" });
    expect(await runC(PARTS, { stdin: "m 1000000" })).toMatchObject({ exitCode: 3, stoppedBy: "memory" });
    expect(await runC(PARTS, { stdin: "d 2000000000" })).toMatchObject({ stoppedBy: "stack" });
  });

  test("draws the random numbers that it would on Linux", async () => {
    expect((await runC(PARTS, { stdin: "r 42" })).stdout).toBe("Which? 71876166\n");
  });

  test("has a global array of 100 MB, which costs the compiler nothing", async () => {
    expect((await runC(PARTS, { stdin: "z 4999" })).stdout).toBe("Which? 4999 0\n");
  });

  test("says which assertion failed", async () => {
    const stderr = "Assertion failed: part != 'a' (main.c: main: 21)\n";
    expect(await runC(PARTS, { stdin: "a 0" })).toMatchObject({ exitCode: 134, stderr });
  });

  test("gets the compiler's own errors, each time", async () => {
    for (const _ of [1, 2]) {
      const { exitCode, stderr } = await runC("int main(void) { return x; }");
      expect(exitCode).toBe(1);
      expect(stderr).toMatch(
        /^main\.c:1:25: error: use of undeclared identifier 'x'\n {4}1 \| int main.*1 error generated\.\n$/s,
      );
    }
  });
});

describe.runIf(compiles)("long", () => {
  // Each expected output is that of gcc 12 on x86-64 Linux.
  test("has 64 bits in types, constants, formats and the library, and across files", async () => {
    const files = {
      "a.h": "#pragma once\ntypedef struct { long unsigned int a; int b; } Pair;\nPair twice(Pair);",
      "a.c": '#include "a.h"\nPair twice(Pair p) { p.a *= 2; return p; }',
      "main.c": String.raw`#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "a.h"
#include "./a.h"
void say(const char *format, ...) { va_list all; va_start(all, format); vprintf(format, all); }
int main() {
  long n, f = 1; size_t size; int64_t wide = -5000000000; long double half = 0.5L;
  scanf("%ld %lu", &n, &size);
  for (long i = 2; i <= n; i++) f *= i;
  printf("é %ld %lu %ld %d %lu %zu\n", f, size, wide, n, strlen("long"), sizeof(long));
  say("%d %ld %lx\n", 1, LONG_MAX, 1UL << 40);
  puts("long %ld"); // long
  Pair p = twice((Pair){ atol("3000000000"), 7 });
  printf("%lu %d %.1Lf %d %ld%%ld\n", p.a, p.b, half, __builtin_popcountl(-1L), labs(wide));
}`,
    };
    const { output } = await run("cc -w -c a.c && cc -w main.c a.o && echo 15 9 | ./a.out", { runtimes, files });
    expect(output).toBe(
      "é 1307674368000 9 -5000000000 15 4 8\n1 9223372036854775807 10000000000\nlong %ld\n6000000000 7 0.5 64 5000000000%ld\n",
    );
  });

  const NEEDS_SIZE = `#include <stdio.h>
size_t same(unsigned long); size_t same(size_t n) { return n; }
int main() { long n; scanf("%ld", &n); int wraps = n * 50000u; printf("%zu\\n", same(n + 1)); printf("%ld\\n", n * n); }`;

  test("that must be size_t stays 32 bits, and then overflows loudly", async () => {
    expect(await runC(NEEDS_SIZE, { stdin: "9" })).toMatchObject({ ok: true, output: "10\n81\n" });
    expect(await runC(NEEDS_SIZE, { stdin: "100000" })).toMatchObject({
      exitCode: 134,
      stdout: "100001\n",
      stderr: expect.stringContaining("too large for this sandbox"),
    });
  });

  test("is never two sizes in one program, and -m32 asks for the small one", async () => {
    const files = { "a.c": NEEDS_SIZE };
    expect(await run("cc -c a.c", { runtimes, files })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("-m32"),
    });
    expect((await run("cc -m32 -c a.c && cc a.o && echo 3 | ./a.out", { runtimes, files })).output).toBe("4\n9\n");
  });
});

test.runIf(compiles)("a contest's program is compiled once, outside the limits of its tests", async () => {
  const code = '#include <stdio.h>\nint main() { long n; scanf("%ld", &n); printf("%ld\\n", n * n); }';
  const tests = [3, 100_000, 4].map((n) => ({ stdin: `${n}`, stdout: `${n === 4 ? 0 : n * n}` }));
  const commands = [];
  const onAudit = ({ type, detail }) => type === "run" && commands.push(detail.argv[0]);
  const { results } = await evaluate([{ id: "a", language: "c", code, tests }], { runtimes, fuel: 1e7, onAudit });
  expect(results[0]).toMatchObject({ verdict: "wrong_answer", failedTest: { index: 2 } });
  expect(commands.filter((name) => name === "cc")).toHaveLength(1);
});

test.runIf(compiles)("the compiler is held to the limits", async () => {
  const doublings = Array.from({ length: 40 }, (_, n) => `#define M${n + 1} M${n} M${n}\n`).join("");
  const bomb = `#define M0 ;\n${doublings}int main(void) { M40 }`;
  expect(await runC(bomb, { timeoutMs: 300 })).toMatchObject({ stoppedBy: "timeout" });
  expect(await runC(bomb, { fuel: 1e8 })).toMatchObject({ stoppedBy: "fuel" });
  expect(await runC(bomb, { memoryBytes: 8 << 20 })).toMatchObject({ ok: false, stoppedBy: "memory" });
});

test.runIf(capabilities.has("suspend"))("the compiler recurses as deep as a source nests", async () => {
  expect((await runC(`int main(int n, char **_) { return (${"n + ".repeat(3000)}0) != 3000; }`)).ok).toBe(true);
});

test.runIf(!isBrowser)(
  "several files are compiled apart, archived and linked, and a changed header is noticed",
  async () => {
    const files = {
      "include/root.h": "double root(double);\n#define N 16\n",
      "root.c": '#include <math.h>\n#include "root.h"\ndouble root(double x) { return sqrt(x); }',
      "src/main.c":
        '#include <stdio.h>\n#include <root.h>\nint main(int c, char **v) { printf("%s %g\\n", v[1], root(N)); }',
      "kept/file": "",
    };
    await using box = await createSandbox({ files, runtimes, readOnly: ["kept"] });
    const link = "gcc -O2 -Wall -std=c11 -pthread -Iinclude src/main.c -L. -lroot -lm";
    const built = await box.run(
      `cc -c -I include root.c && ar rcs libroot.a root.o && ${link} && test -x a.out && ./a.out hi`,
    );
    expect(built.output).toBe("hi 4\n");
    expect(Object.keys(built.artifacts).sort()).toEqual(["a.out", "libroot.a", "root.o"]);
    expect((await box.run(`sed -i s/16/81/ include/root.h && ${link} && ./a.out hi; ls /tmp`)).output).toBe("hi 9\n");
    const refused = await box.run("cc -E -o kept/file include/root.h; cc nothing.c; cc");
    expect(refused.stderr).toMatch(
      /^cc: error: cannot write 'kept\/file': read-only.*no such file or directory: 'nothing.c'.*no input files\n$/s,
    );
    expect((await box.run("cc --run -Iinclude root.o src/main.c -o")).output).toBe("-o 9\n");
    expect((await run("cc --version")).exitCode).toBe(127);
  },
);

test.runIf(capabilities.has("suspend"))(
  "C++ has <bits/stdc++.h>, cin and exceptions",
  { timeout: 180_000 },
  async () => {
    const code = `#include <bits/stdc++.h>
using namespace std;
struct Guard { ~Guard() { cout << "unwound "; } };
struct First { virtual ~First() {} };
struct Second { int value = 2; virtual ~Second() {} };
struct Both : First, Second {};
int dive(int n) { if (!n) throw Both(); return dive(n - 1) * 3 % 7; }
int main() {
  int a, b;
  cin >> a >> b;
  cout << __gcd(a, b) << ' ';
  try { Guard guard; a = dive(50000); } catch (int) {} catch (Second &second) { cout << second.value << ' '; }
  try { a = stoi("x"); } catch (const invalid_argument &error) { cout << error.what() << ' '; }
  try { try { a = vector<int>().at(1); } catch (...) { throw; } } catch (const out_of_range &) { cout << "range "; }
  try { *(char *volatile *)&a = new char[1 << 30]; } catch (const bad_alloc &) { cout << "memory" << endl; }
  throw runtime_error("boom");
}`;
    const command = "g++ -O1 -Wall -std=c++17 main.cpp -o main && ./main";
    expect(await run(command, { runtimes, files: { "main.cpp": code }, stdin: "12 18" })).toMatchObject({
      exitCode: 134,
      stdout: "6 unwound 2 stoi: no conversion range memory\n",
      stderr: "terminate called after throwing an instance of 'std::runtime_error'\n  what():  boom\n",
    });
  },
);

test("a peer that is not there is named, and bad options are refused", async () => {
  await expect(runC("", { runtimes: [clang({ url: "/nowhere" })] })).rejects.toMatchObject({
    code: "unavailable",
    message: expect.stringContaining("@yowasp/clang"),
    hint: expect.stringContaining("npm install @yowasp/clang@"),
  });
  for (const options of [{ url: 1 }, { uri: "" }, null])
    expect(() => clang(options)).toThrow(expect.objectContaining({ code: "invalid_argument" }));
});
