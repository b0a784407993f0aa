import { SandboxError } from "sandglass";

// For the subpaths, which cannot use the core's own checks.

export function invalid(name: string, expected: string): SandboxError {
  return new SandboxError("invalid_argument", `${name} must be ${expected}.`, { hint: `Pass ${expected}.` });
}

export function unsupported(what: string, hint: string): SandboxError {
  return new SandboxError("unsupported", `Sandglass does not support ${what}.`, { hint });
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/** A misspelt option must not pass for one that holds. */
export function checkOptions<Options extends object>(
  owner: string,
  options: Options,
  known: readonly (keyof Options & string)[],
): Options {
  if (!isRecord(options)) throw invalid(owner, "an object");
  const unknown = Object.keys(options).find(
    (name) => options[name] !== undefined && !known.some((each) => each === name),
  );
  if (unknown === undefined) return options;
  throw new SandboxError("invalid_argument", `${owner} has no option ${JSON.stringify(unknown)}.`, {
    hint: `Its options are ${known.join(", ")}.`,
  });
}
