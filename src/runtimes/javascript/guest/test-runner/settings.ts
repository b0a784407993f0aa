/** The values of an option of `node`, written as `--name=value` or `--name value`. */
export function optionValues(name: string): string[] {
  return process.execArgv.flatMap((arg: string, index: number, args: string[]): string[] => {
    if (arg === name) return [args[index + 1] ?? ""];
    return arg.startsWith(`${name}=`) ? [arg.slice(name.length + 1)] : [];
  });
}

function toPattern(text: string): RegExp {
  const [, source = text, flags] = /^\/(.*)\/([a-z]*)$/.exec(text) ?? [];
  return new RegExp(source, flags);
}

export const namePatterns = optionValues("--test-name-pattern").map(toPattern);
export const runsOnly = process.execArgv.includes("--test-only");
export const forcesExit = process.execArgv.includes("--test-force-exit");
export const defaultTimeout = Number(optionValues("--test-timeout")[0] ?? Infinity);

/** Taken before any test can mock them. */
export const realTimers = { setTimeout, clearTimeout, setImmediate };
