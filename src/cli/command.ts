import { parseArgs } from "node:util";
import { SandboxError } from "sandglass";

export interface Flag {
  /** What its value is called in the help. A flag without one is a switch. */
  readonly value?: string;
  /** For a value that may be left out: whether the next word is one. `--flag=VALUE` always gives one. */
  readonly takes?: (word: string) => boolean;
  readonly short?: string;
  readonly repeats?: boolean;
  readonly help: string;
}

export type Flags = Readonly<Record<string, Flag>>;

export interface Command {
  /** One or two words. */
  readonly name: string;
  readonly operands: string;
  /** The fewest and the most that may stand before `--`. */
  readonly counts: readonly [least: number, most: number];
  readonly takesCommand?: boolean;
  readonly summary: string;
  readonly flags: Flags;
  readonly examples: readonly string[];
  /** Gives the exit code. */
  run(call: Call): Promise<number | undefined>;
}

export function badUsage(message: string, hint = ""): SandboxError {
  return new SandboxError("invalid_argument", message, { hint });
}

/** One command line, read. */
export class Call {
  readonly operands: string[] = [];
  /** What follows `--`. */
  readonly words: string[] = [];
  /** Aborted by Ctrl-C. */
  readonly signal: AbortSignal;
  readonly #values = new Map<string, string[]>();

  constructor({ name, flags, counts, operands, takesCommand }: Command, args: string[], signal: AbortSignal) {
    this.signal = signal;
    const hint = `See sandglass ${name} --help.`;
    const options = Object.fromEntries(
      Object.entries(flags).map(([flag, { value, short, takes }]) => [
        flag,
        { type: value && !takes ? ("string" as const) : ("boolean" as const), ...(short && { short }) },
      ]),
    );
    let into = this.operands;
    let taken = -1;
    for (const token of parseArgs({ args, options, strict: false, tokens: true }).tokens) {
      if (token.index === taken) continue;
      if (token.kind === "positional") into.push(token.value);
      else if (token.kind === "option-terminator") into = takesCommand ? this.words : into;
      else {
        const flag = Object.hasOwn(flags, token.name) ? flags[token.name] : undefined;
        const more = takesCommand ? ` A program's own flags go after --. ${hint}` : hint;
        if (!flag) throw badUsage(`${name} has no flag ${token.rawName}.`, more.trim());
        const next = args[token.index + 1];
        if (token.value === undefined && next !== undefined && !next.startsWith("-") && flag.takes?.(next))
          taken = token.index + 1;
        const isMissing = token.value === undefined || (!token.inlineValue && token.value.startsWith("--"));
        if (flag.value && !flag.takes && isMissing) throw badUsage(`${token.rawName} needs a ${flag.value}.`, hint);
        if (!flag.value && token.value !== undefined) throw badUsage(`${token.rawName} takes no value.`, hint);
        if (flag.value && !flag.repeats && this.has(token.name))
          throw badUsage(`${token.rawName} is given twice.`, hint);
        this.#values.set(token.name, [
          ...this.all(token.name),
          token.value ?? (taken > token.index ? (next as string) : ""),
        ]);
      }
    }
    const { length } = this.operands;
    if (length < counts[0] || length > counts[1]) throw badUsage(`Usage: sandglass ${name} ${operands}`.trim(), hint);
  }

  has(flag: string): boolean {
    return this.#values.has(flag);
  }

  all(flag: string): string[] {
    return this.#values.get(flag) ?? [];
  }

  text(flag: string): string | undefined {
    return this.all(flag)[0];
  }

  /** `parse` gives undefined for a value that it does not take. */
  parsed<Value>(flag: string, parse: (text: string) => Value | undefined, expected: string): Value | undefined {
    const text = this.text(flag);
    const value = text === undefined ? undefined : parse(text);
    if (text !== undefined && value === undefined)
      throw badUsage(`--${flag} must be ${expected}, not ${JSON.stringify(text)}.`);
    return value;
  }
}
