import { Failure, quoteWord, UsageFailure } from "./messages.ts";

interface Definition {
  readonly key: string;
  readonly value: "none" | "required" | "optional";
}

/** A parsed command line. An option is known by the first of its names. */
export class Options {
  /** In the order given. An option without a value has "". */
  readonly list: [key: string, value: string][] = [];
  readonly operands: string[] = [];

  has(...keys: string[]): boolean {
    return this.last(...keys) !== undefined;
  }

  /** The last value given. */
  get(key: string): string | undefined {
    return this.all(key).at(-1);
  }

  all(key: string): string[] {
    return this.list.filter(([given]) => given === key).map(([, value]) => value);
  }

  /** Which of these came last. */
  last(...keys: string[]): string | undefined {
    return this.list.findLast(([given]) => keys.includes(given))?.[0];
  }

  /** Fails unless there are so many operands. */
  expectOperands(least: number, most: number): string[] {
    const { operands } = this;
    const [last, extra] = [operands.at(-1), operands[most]];
    if (extra !== undefined) throw new UsageFailure(`extra operand ${quoteWord(extra)}`);
    if (operands.length >= least) return operands;
    throw new UsageFailure(last === undefined ? "missing operand" : `missing operand after ${quoteWord(last)}`);
  }
}

const tables = new Map<string, Map<string, Definition>>();

function tableOf(spec: string): Map<string, Definition> {
  let table = tables.get(spec);
  if (table) return table;
  table = new Map();
  for (const entry of spec.match(/\S+/g) ?? []) {
    const names = entry.replace(/=\??$/, "").split("|");
    const value = entry.endsWith("=") ? "required" : entry.endsWith("=?") ? "optional" : "none";
    const definition: Definition = { key: names[0] as string, value };
    for (const name of names) table.set(name, definition);
  }
  tables.set(spec, table);
  return table;
}

function findLong(table: Map<string, Definition>, name: string): Definition {
  const names = [...table.keys()].filter((known) => known.length > 1 && known.startsWith(name));
  const [first, other] = new Set((names.includes(name) ? [name] : names).map((known) => table.get(known)));
  if (!first) throw new UsageFailure(`unrecognized option '--${name}'`);
  if (!other) return first;
  const choices = names.map((known) => `'--${known}'`).join(" ");
  throw new UsageFailure(`option '--${name}' is ambiguous; possibilities: ${choices}`);
}

/**
 * Parses as GNU's getopt_long does. `spec` lists the options, such as `"n|lines= q|quiet|silent color=?"`:
 * `=` takes a value, and `=?` takes one only if it is attached. Two entries are special: `+` stops at the first
 * operand, and `#` takes a number such as `-12`, under the key "#".
 */
export function parseOptions(args: readonly string[], spec: string): Options {
  const table = tableOf(spec);
  const options = new Options();
  let index = 0;
  const nextValue = (complaint: string): string => {
    if (index === args.length) throw new UsageFailure(complaint);
    return args[index++] as string;
  };
  const addLong = (word: string): void => {
    const equals = word.indexOf("=");
    const name = word.slice(2, equals < 0 ? undefined : equals);
    const { key, value } = findLong(table, name);
    if (equals >= 0 && value === "none") throw new UsageFailure(`option '--${name}' doesn't allow an argument`);
    if (equals >= 0) options.list.push([key, word.slice(equals + 1)]);
    else options.list.push([key, value === "required" ? nextValue(`option '--${name}' requires an argument`) : ""]);
  };
  const addShort = (word: string): void => {
    for (let at = 1; at < word.length; ) {
      const digits = table.has("#") && /^\d+/.exec(word.slice(at))?.[0];
      const letter = digits || (word[at] as string);
      at += letter.length;
      const definition = digits ? table.get("#") : "#+".includes(letter) ? undefined : table.get(letter);
      if (!definition) throw new UsageFailure(`invalid option -- '${letter}'`);
      if (definition.value === "none") {
        options.list.push([definition.key, digits || ""]);
        continue;
      }
      const needsNext = at === word.length && definition.value === "required";
      options.list.push([
        definition.key,
        needsNext ? nextValue(`option requires an argument -- '${letter}'`) : word.slice(at),
      ]);
      return;
    }
  };
  for (let takesOptions = true; index < args.length; ) {
    const word = args[index++] as string;
    if (!takesOptions || word === "-" || !word.startsWith("-")) {
      options.operands.push(word);
      takesOptions &&= !table.has("+");
    } else if (word === "--") takesOptions = false;
    else if (word.startsWith("--")) addLong(word);
    else addShort(word);
  }
  return options;
}

/** One line for each option of a spec, for `--help`. */
export function describeOptions(spec: string): string {
  const spell = (name: string): string => (name === "#" ? "-NUMBER" : name.length > 1 ? `--${name}` : `-${name}`);
  return (spec.match(/[^\s+]+/g) ?? [])
    .map((entry) => {
      const [names = "", optional] = entry.split("=");
      return `  ${names.split("|").map(spell).join(", ")}${optional === undefined ? "" : optional ? "[=VALUE]" : " VALUE"}\n`;
    })
    .join("");
}

/** A whole number of at least `least`, or the failure "complaint: ‘text’". */
export function parseCount(text: string, complaint: string, least = 0): number {
  if (!/^\s*[+-]?\d+$/.test(text) || Number(text) < least) throw new Failure(`${complaint}: ${quoteWord(text)}`);
  return Number(text);
}

/** A count that may end in a unit: b is 512, K and KiB are 1024, KB is 1000, and so on. */
export function parseSize(text: string, complaint: string): number {
  const [, digits, blocks, unit, base] = /^\s*\+?(\d*)(?:(b)|([kKmMGTPEZY])(B|iB)?)?$/.exec(text) ?? [];
  if (!(digits || blocks || unit)) throw new Failure(`${complaint}: ${quoteWord(text)}`);
  const power = unit ? "KMGTPEZY".indexOf(unit.toUpperCase()) + 1 : 0;
  return Number(digits || 1) * (blocks ? 512 : (base === "B" ? 1000 : 1024) ** power);
}

/** The one choice that `word` is, or is the start of. */
export function parseChoice<Choice extends string>(word: string, option: string, choices: readonly Choice[]): Choice {
  const [first, other] = choices.includes(word as Choice)
    ? [word as Choice]
    : choices.filter((each) => each.startsWith(word));
  if (first && !other) return first;
  const valid = choices.map((choice) => `\n  - ${quoteWord(choice)}`).join("");
  throw new UsageFailure(`invalid argument ${quoteWord(word)} for ${quoteWord(option)}\nValid arguments are:${valid}`);
}
