import { createSandbox, run } from "sandglass";
import { clang } from "sandglass/clang";
import { describe, expect, test } from "vitest";
import { capabilities } from "../support/guests.ts";
import { counterModule, sideModule } from "../support/side-modules.ts";

const runPy = (code, files, options) => run({ language: "python", code }, { files, ...options });
const lastLine = ({ stderr }) => stderr.trimEnd().split("\n").at(-1);
const OPEN = 'import ctypes\nlib = ctypes.CDLL("./lib.so")\n';
const withLib = (code, fields, description, options) =>
  runPy(OPEN + code, { "lib.so": sideModule(fields, description) }, options);

describe("an extension module", () => {
  const files = { "counter.so": counterModule("counter") };
  const code = "import counter; print(counter.count(), counter.count(), counter.tally())";

  test("loads from the guest's own files, and starts anew in each run and each child", async () => {
    const box = await createSandbox({ files });
    const line = `python3 -c '${code}'`;
    expect((await box.run(`${line}; ${line}`)).output).toBe("1 2 101\n1 2 101\n");
    expect((await box.run(line)).output).toBe("1 2 101\n");
    await box.destroy();
  });

  test("costs the same fuel whether or not the worker has compiled it", async () => {
    const box = await createSandbox({ files });
    const fuel = async () => (await box.run({ language: "python", code }, { deterministic: true })).fuelUsed;
    expect(await fuel()).toBe(await fuel());
    await box.destroy();
  });

  test("leaves no function pointer for the next run", async () => {
    const first = await withLib(
      "print(ctypes.cast(lib.f, ctypes.c_void_p).value, lib.f())",
      '(func (export "f") (result i32) (i32.const 7))',
    );
    const [slot, value] = first.stdout.split(" ");
    expect(value).toBe("7\n");
    const next = await runPy(`import ctypes; print(ctypes.CFUNCTYPE(ctypes.c_int)(${slot})())`);
    expect(next).toMatchObject({ stdout: "", stoppedBy: "crash" });
  });
});

describe("linking", () => {
  const inner = sideModule(`(global (export "answer") i32 (i32.const 0)) (data (global.get $data) "\\28")
    (func (export "__wasm_call_ctors") (i32.store (global.get $data) (i32.add (i32.load (global.get $data)) (i32.const 1))))
    (func (export "twice") (param i32) (result i32) (i32.shl (local.get 0) (i32.const 1)))`);
  const user = (description) =>
    sideModule(
      `(func (export "own") (result i32) (i32.const 5))
       (func (export "f") (result i32) (call $twice (i32.add (i32.load (global.get $answer)) (call $own))))
       (func (export "pointer") (result i32) (global.get $twiceAt))
       (func (export "absent") (result i32) (global.get $absent))`,
      {
        // `twice` is declared with the wrong type, as Fortran's routines often are.
        imports: `(import "env" "twice" (func $twiceLoosely (param i32 i32) (result i32))) (import "env" "own" (func $own (result i32)))
          (import "GOT.mem" "answer" (global $answer (mut i32))) (import "GOT.func" "twice" (global $twiceAt (mut i32)))
          (import "GOT.mem" "optional" (global $absent (mut i32)))
          (func $twice (param i32) (result i32) (call $twiceLoosely (local.get 0) (i32.const 0)))`,
        needs: ["libinner.so"],
        weak: ["optional"],
        ...description,
      },
    );
  const code = `${OPEN}print(lib.f(), lib.pointer() == ctypes.cast(lib.twice, ctypes.c_void_p).value, lib.absent())`;

  test.each([
    ["its own search path", "libs/libinner.so", { searchPath: ["$ORIGIN/libs"] }, {}],
    ["LD_LIBRARY_PATH", "libs/libinner.so", {}, { LD_LIBRARY_PATH: "/nowhere:/workspace/libs" }],
    ["its own folder", "libinner.so", {}, {}],
  ])("finds a needed library by %s", async (_how, path, description, env) => {
    expect((await runPy(code, { "lib.so": user(description), [path]: inner }, { env })).output).toBe("92 True 0\n");
  });

  test.each([
    ["a needed library", user(), /libinner.so: cannot open shared object file/],
    [
      "a function",
      sideModule("", { imports: '(import "env" "emscripten_run_script" (func))' }),
      /undefined symbol: emscripten_run_script$/,
    ],
    [
      "a variable",
      sideModule("", { imports: '(import "GOT.mem" "100%s" (global (mut i32)))' }),
      /undefined symbol: 100%s$/,
    ],
    [
      "the fuel counter",
      sideModule("", { imports: '(import "sandglass" "fuel" (global (mut i32)))' }),
      /undefined symbol: sandglass.fuel$/,
    ],
    [
      "a call of the host",
      sideModule("", { imports: '(import "host" "resume" (func (result i32)))' }),
      /undefined symbol: host.resume$/,
    ],
    ["a table of its own", sideModule("(table 1 funcref)"), /a table or an exception tag of its own/],
    ["the rest of its file", sideModule("(func (nop))").slice(0, -2), /ends too soon/],
    ["the right processor", new TextEncoder().encode("\x7fELF\x02\x01\x01\0"), /it is not WebAssembly/],
  ])("names what is wrong when a module lacks or wants %s", async (_what, bytes, message) => {
    const result = await runPy("import ext", { "ext.so": bytes });
    expect(result).toMatchObject({ exitCode: 1, stoppedBy: null });
    expect(lastLine(result)).toMatch(/^ImportError: \/workspace\/ext.so: /);
    expect(lastLine(result)).toMatch(message);
  });

  test("ctypes passes every kind of number, calls back, and reaches libc", async () => {
    const code = `from ctypes import *
lib.mix.restype = c_double
print(lib.mix(c_byte(-2), c_longlong(2**40), c_float(0.5), c_double(0.25)))
libc = CDLL(None)
numbers = (c_int * 4)(3, 1, 4, 2)
libc.qsort(numbers, 4, 4, CFUNCTYPE(c_int, POINTER(c_int), POINTER(c_int))(lambda a, b: a[0] - b[0]))
print(list(numbers), CFUNCTYPE(c_double, c_short, c_double, c_longlong)(lambda *all: sum(all))(-1, 0.5, 2**40))
text = create_string_buffer(40)
libc.snprintf.argtypes = [c_char_p, c_int, c_char_p]
libc.snprintf(text, 40, b"%d %.1f %s", 7, c_double(2.5), b"fig")
class Division(Structure): _fields_ = [("quotient", c_int), ("rest", c_int)]
libc.div.restype = Division
print(text.value, libc.div(17, 5).rest)`;
    const mix = `(func (export "mix") (param i32 i64 f32 f64) (result f64)
      (f64.add (f64.add (f64.convert_i32_s (local.get 0)) (f64.convert_i64_s (local.get 1))) (f64.add (f64.promote_f32 (local.get 2)) (local.get 3))))`;
    expect((await withLib(code, mix)).output).toBe("1099511627774.75\n[1, 2, 3, 4] 1099511627775.5\nb'7 2.5 fig' 2\n");
  });
});

describe("native code is held to the limits", () => {
  const SPIN = "(func $spin (loop $again (br $again)))";
  const runaways = {
    "a loop": `${SPIN} (func (export "f") (call $spin))`,
    "a loop that catches everything": `${SPIN} (func (export "f") (loop $again (try (do (call $spin)) (catch_all)) (br $again)))`,
    "a loop that sets its own first global": `(global $own (mut i32) (i32.const 0))
      (func (export "f") (loop $again (global.set $own (i32.const 1000000)) (br $again)))`,
    "recursion with no loop": `(func $fork (param i32)
        (if (local.get 0) (then (call $fork (i32.sub (local.get 0) (i32.const 1))) (call $fork (i32.sub (local.get 0) (i32.const 1))))))
      (func (export "f") (call $fork (i32.const 60)))`,
    "a constructor": `${SPIN} (func (export "__wasm_call_ctors") (call $spin))`,
    "a start function": `${SPIN} (start $spin)`,
  };

  test.each(Object.entries(runaways))("%s runs out of fuel", async (_name, fields) => {
    expect(await withLib("lib.f()", fields, {}, { fuel: 2e8 })).toMatchObject({
      stoppedBy: "fuel",
      fuelUsed: 2e8,
      output: "",
    });
  });

  test("a handler does not run after a stop, or an exit", async () => {
    const imports =
      '(import "env" "exit" (func $exit (param i32))) (import "env" "write" (func $write (param i32 i32 i32) (result i32)))';
    const guarded = (call) =>
      `(try (do ${call}) (catch_all (drop (call $write (i32.const 1) (global.get $data) (i32.const 1)))))`;
    const fields = `${SPIN} (func (export "spin") ${guarded("(call $spin)")}) (func (export "leave") ${guarded("(call $exit (i32.const 3))")})`;
    expect(await withLib("lib.spin()", fields, { imports }, { timeoutMs: 500 })).toMatchObject({
      stoppedBy: "timeout",
      output: "",
    });
    expect(await withLib("lib.leave()", fields, { imports })).toMatchObject({ exitCode: 3, output: "" });
  });

  test("it cannot grow the memory or the table, and its data counts as memory", async () => {
    const fields = `(func (export "memory") (result i32) (memory.grow (i32.const 1)))
      (func (export "table") (result i32) (table.grow $table (ref.null func) (i32.const 1)))`;
    expect((await withLib("print(lib.memory(), lib.table())", fields)).output).toBe("-1 -1\n");
    const large = await withLib("", "", { memory: 100 * 2 ** 20 }, { memoryBytes: 64 * 2 ** 20 });
    expect(large).toMatchObject({ stoppedBy: "memory", stderr: expect.stringContaining("out of memory") });
  });
});

const CPP = `extern "C" {
  typedef unsigned long long jmp_buf[32];
  int setjmp(jmp_buf);
  void longjmp(jmp_buf, int);
  void __assert_fail(const char *, const char *, int, const char *);
}
namespace std {
  struct exception { virtual ~exception(); virtual const char *what() const noexcept; };
  void *operator_new(unsigned long) asm("_Znwm");
}
static jmp_buf back;
static int undone;
void *volatile kept;
struct Guard { ~Guard() { undone++; } };
struct Own { int value; };
__attribute__((noinline)) static void fail(int value) { Guard guard; throw Own{value}; }
__attribute__((noinline)) static void jump(int value) { longjmp(back, value); }
extern "C" int own(int value) { try { fail(value); } catch (Own &error) { return error.value * 10 + undone; } return 0; }
extern "C" const char *library() { try { kept = std::operator_new(2000000000); } catch (std::exception &error) { return error.what(); } return ""; }
extern "C" int jumps(int value) { int given = setjmp(back); if (!given) jump(value); return given; }
extern "C" void asserts() { __assert_fail("n > 0", "a.c", 7, "f"); }`;

// As in clang.test.ts, the other two hosts between them cover JSPI and its absence.
test.runIf(capabilities.has("deep-stack"))(
  "C++ exceptions and longjmp work, with the engine's C++ library",
  async () => {
    const check = `${OPEN}lib.library.restype = ctypes.c_char_p\nprint(lib.own(4), lib.library(), lib.jumps(9))\nlib.asserts()`;
    const flags =
      "-m32 -O1 -fPIC -fvisibility=default -shared -nostdlib -Wl,--no-entry,--experimental-pic,--unresolved-symbols=import-dynamic";
    const options = { runtimes: [clang()], files: { "lib.cpp": CPP, "check.py": check }, timeoutMs: 120_000 };
    expect(await run(`c++ ${flags} lib.cpp -o lib.so && python3 check.py`, options)).toMatchObject({
      stdout: "41 b'std::bad_alloc' 9\n",
      stderr: "a.c:7: f: Assertion `n > 0' failed.\n",
      exitCode: 134,
    });
  },
  120_000,
);
