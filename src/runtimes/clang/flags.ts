/** They tune for a processor, or ask for what is there anyway, so leaving them out changes no program's meaning. */
const NEEDLESS =
  /^-(march=.*|mtune=.*|m64|m(no-)?(sse|avx|bmi|popcnt|fma).*|pthread|lstdc\+\+fs|static-lib(gcc|stdc\+\+)|fconcepts|fcoroutines|(no-)?pie|rdynamic)$/;

/** What `-m32` becomes: a harmless flag that reaches each compile, and says to leave `long` at wasm32's own 32 bits. */
export const TRUE_LONG = "__SANDGLASS_ILP32__";

/** Each turns on what Linux's C library always has. */
const EMULATED = ["process-clocks", "signal", "mman", "getpid"];

const COMPILE_FLAGS: readonly string[] = [
  ...["-fwasm-exceptions", "-mllvm", "-wasm-enable-sjlj"],
  ...EMULATED.map((name) => `-D_WASI_EMULATED_${name.toUpperCase().replace("-", "_")}`),
];

/** g++ accepts these with a warning, and code that was written for it has them. */
const LENIENCIES = ["-Wno-error=c++11-narrowing", "-Wno-error=register"];

/** Before the C library, whose own printf and scanf leave out `long double`. */
export const LIBRARIES: readonly string[] = [
  "-lc-printscan-long-double",
  "-lsetjmp",
  ...EMULATED.map((name) => `-lwasi-emulated-${name}`),
];

/** Linux's 8 MiB, placed so that overflowing it traps and damages nothing. */
export const STACK_FLAGS: readonly string[] = ["-z", "stack-size=8388608", "--stack-first"];

/** What a compiler's command line becomes. The user's flags come last, and so win. */
export function driverArguments([tool = "", ...args]: readonly string[], isTerminal: boolean): string[] {
  const ours = [
    ...COMPILE_FLAGS,
    // g++ lets a function fall off its end, and has arrays of any length.
    ...["-fno-strict-return", "-Wno-vla-cxx-extension"],
    ...(args.some((arg) => /^-(Werror|pedantic-errors)$/.test(arg)) ? [] : LENIENCIES),
    ...(isTerminal ? ["-fcolor-diagnostics"] : []),
  ];
  const theirs = args.filter((arg) => !NEEDLESS.test(arg)).map((arg) => (arg === "-m32" ? `-D${TRUE_LONG}` : arg));
  return [
    ...[tool, "--start-no-unused-arguments", ...ours, "--end-no-unused-arguments"],
    ...theirs.flatMap((arg) => (arg === "-lstdc++" ? ["-lc++", "-lc++abi"] : arg)),
  ];
}
