export const CUSTOM_INSPECT = Symbol.for("nodejs.util.inspect.custom");

export const defaultOptions = {
  showHidden: false,
  depth: 2 as number | null,
  colors: false,
  customInspect: true,
  showProxy: false,
  maxArrayLength: 100,
  maxStringLength: 10000,
  breakLength: 80,
  compact: 3 as number | boolean,
  sorted: false as boolean | ((left: string, right: string) => number),
  getters: false as boolean | "get" | "set",
  numericSeparator: false,
};

export type Options = typeof defaultOptions;

/** One call of `inspect`, in progress. */
export interface Printer {
  readonly options: Options;
  /** The column at which the current value's lines start. */
  indent: number;
  stylize(text: string, style: string): string;
  /** Prints a value that is `level` deep, with its lines shifted right by `shift`. */
  print(value: unknown, level: number, shift?: number): string;
}

export const colors: Record<string, [number, number]> = Object.assign(Object.create(null), {
  reset: [0, 0],
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  blink: [5, 25],
  inverse: [7, 27],
  hidden: [8, 28],
  strikethrough: [9, 29],
  doubleunderline: [21, 24],
});

function addHues(first: number, reset: number, nameOf: (hue: string) => string): void {
  const hues = ["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"];
  for (const [index, hue] of hues.entries()) colors[nameOf(hue)] = [first + index, reset];
}

addHues(30, 39, (hue: string): string => hue.toLowerCase());
addHues(40, 49, (hue: string): string => `bg${hue}`);
Object.assign(colors, { framed: [51, 54], overlined: [53, 55] });
addHues(90, 39, (hue: string): string => (hue === "Black" ? "gray" : `${hue.toLowerCase()}Bright`));
addHues(100, 49, (hue: string): string => (hue === "Black" ? "bgGray" : `bg${hue}Bright`));

const COLOR_ALIASES = {
  gray: ["grey", "blackBright"],
  bgGray: ["bgGrey", "bgBlackBright"],
  dim: ["faint"],
  strikethrough: ["crossedout", "strikeThrough", "crossedOut"],
  hidden: ["conceal"],
  inverse: ["swapColors", "swapcolors"],
  doubleunderline: ["doubleUnderline"],
};
for (const [name, aliases] of Object.entries(COLOR_ALIASES)) {
  for (const alias of aliases) Object.defineProperty(colors, alias, { value: colors[name], writable: true });
}

export const styles: Record<string, string> = Object.assign(Object.create(null), {
  special: "cyan",
  number: "yellow",
  bigint: "yellow",
  boolean: "yellow",
  undefined: "grey",
  null: "bold",
  string: "green",
  symbol: "green",
  date: "magenta",
  regexp: "red",
  module: "underline",
});

export function withColor(text: string, style: string): string {
  const codes = colors[styles[style] ?? ""];
  return codes ? `\x1b[${codes[0]}m${text}\x1b[${codes[1]}m` : text;
}

export const withoutColor = (text: string): string => text;

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
