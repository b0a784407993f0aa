// A secret seldom reaches the output as it was given. Programs quote it, escape it and put it in URLs, and each
// chooses for itself which characters to escape, and how. So there is no list of whole spellings here. A pattern
// lists the spellings of each character, and matches any mix of them.

/** One character of a secret. */
export interface Step {
  readonly spellings: readonly Uint8Array[];
  /** For what a program may put between two lines: any number of the spellings, or none. */
  readonly isFiller: boolean;
}

export type Pattern = readonly Step[];

/** A shorter line of a secret, or the base64 of a shorter secret, would too often be ordinary text. */
const MIN_PART_LENGTH = 8;

const NAMED_ESCAPES: Readonly<Record<string, readonly string[]>> = {
  "\n": ["\\n", "\\r\\n"],
  "\r": ["\\r"],
  "\t": ["\\t"],
  "\b": ["\\b"],
  "\f": ["\\f"],
  "\v": ["\\v"],
  "\x07": ["\\a"],
  "\x1b": ["\\e", "\\E"],
};

/** In forms, in shells' and SQL's quotes, in CSV and in HTML. An unquoted shell variable has spaces for its newlines. */
const OTHER_SPELLINGS: Readonly<Record<string, readonly string[]>> = {
  " ": ["+"],
  "\n": ["\r\n", " "],
  "'": ["'\\''", `'"'"'`, "''", "&#39;", "&#x27;", "&apos;"],
  '"': ['""', "&quot;", "&#34;"],
  "&": ["&amp;"],
  "<": ["&lt;"],
  ">": ["&gt;"],
};

const encoder = new TextEncoder();

const stepOf = (spellings: readonly string[], isFiller = false): Step => ({
  spellings: Array.from(new Set(spellings), (text) => encoder.encode(text)),
  isFiller,
});

/** Node's inspect and Python's pprint quote each line by itself, YAML indents it, and a diff gives it a sign. */
const BETWEEN_LINES: Step = /* @__PURE__ */ stepOf([..." \t\n'\"`+-"], true);

function numericEscapes(character: string): string[] {
  const point = character.codePointAt(0) as number;
  const bytes = [...encoder.encode(character)];
  const units = character.split("").map((unit) => unit.charCodeAt(0));
  const inHex = (prefix: string, numbers: readonly number[], digits: number): string[] => {
    const codes = numbers.map((number) => number.toString(16).padStart(digits, "0"));
    return [codes, codes.map((code) => code.toUpperCase())].map((each) => prefix + each.join(prefix));
  };
  return [
    ...inHex("%", bytes, 2),
    ...inHex("%25", bytes, 2),
    ...inHex("\\x", bytes, 2),
    ...inHex("\\x", [point], 2),
    ...inHex("\\u", units, 4),
    ...inHex("\\U", [point], 8),
    bytes.map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join(""),
  ];
}

function spellingsOf(character: string): string[] {
  if (/[a-z\d]/i.test(character)) return [character];
  const escapes = [`\\${character}`, ...(NAMED_ESCAPES[character] ?? []), ...numericEscapes(character)];
  // As when JSON is printed inside a string, or inside more JSON.
  const twice = escapes.flatMap((text) => [text.replaceAll("\\", "\\\\"), text.replace(/[\\"']/g, "\\$&")]);
  return [character, ...escapes, ...twice, ...(OTHER_SPELLINGS[character] ?? [])];
}

/** The letters that the text alone decides, for each of the three ways that it can be aligned in longer data. */
function base64Cores(text: string): string[] {
  const bytes = encoder.encode(text);
  const binary = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  return [0, 1, 2].flatMap((shift) => {
    const encoded = btoa("\0".repeat(shift) + binary);
    const core = encoded.slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3));
    return [core, core.replaceAll("+", "-").replaceAll("/", "_")];
  });
}

/** What to look for: each value, each of its lines, since `grep` shows those alone, and its base64. */
export function patternsOf(values: readonly string[]): Pattern[] {
  const texts = values.flatMap((given) => {
    const value = given.toWellFormed().trim() || given;
    const parts = value.split("\n").map((line) => line.trim());
    const encoded = value.length < MIN_PART_LENGTH ? [] : base64Cores(value);
    return [value, ...parts.filter(({ length }) => length >= MIN_PART_LENGTH), ...encoded];
  });
  const known = new Map<string, Step[]>();
  const stepsOf = (character: string): Step[] => {
    const steps = known.get(character) ?? [
      stepOf(spellingsOf(character)),
      ...(character === "\n" ? [BETWEEN_LINES] : []),
    ];
    known.set(character, steps);
    return steps;
  };
  return [...new Set(texts)].filter(Boolean).map((text) => [...text].flatMap(stepsOf));
}
