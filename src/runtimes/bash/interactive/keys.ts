const ESC = "\x1b";
const LONGEST_SEQUENCE = 16;

/** Each action with the keys that mean it. `^X` is a control key, and `\e` the escape character. */
const BINDINGS = {
  accept: "^M ^J",
  complete: "^I",
  endOfFile: "^D",
  left: "^B \\e[D \\eOD",
  right: "^F \\e[C \\eOC",
  wordLeft: "\\eb \\e[1;5D \\e[1;3D",
  wordRight: "\\ef \\e[1;5C \\e[1;3C",
  home: "^A \\e[H \\eOH \\e[1~ \\e[7~",
  end: "^E \\e[F \\eOF \\e[4~ \\e[8~",
  older: "^P \\e[A \\eOA",
  newer: "^N \\e[B \\eOB",
  eraseBack: "^? ^H",
  eraseForward: "\\e[3~",
  cutWordBack: "^W",
  cutPartBack: "\\e^?",
  cutWordForward: "\\ed",
  cutToStart: "^U",
  cutToEnd: "^K",
  paste: "^Y",
  clear: "^L",
} as const;

export type Action = keyof typeof BINDINGS;
export type Keystroke = { readonly action: Action } | { readonly text: string };

const sequenceOf = (written: string): string =>
  written.replace("\\e", ESC).replace(/\^(.)/, (_, letter: string) => String.fromCharCode(letter.charCodeAt(0) ^ 0x40));

const ACTIONS = new Map(
  Object.entries(BINDINGS).flatMap(([action, keys]) =>
    keys.split(" ").map((key) => [sequenceOf(key), action as Action]),
  ),
);

function isUnfinished(sequence: string): boolean {
  if (sequence[0] !== ESC || sequence.length >= LONGEST_SEQUENCE) return false;
  return /^(O|\[[0-?]*)?$/.test(sequence.slice(1));
}

/** Turns a terminal's bytes into keystrokes. Keys that mean nothing here are dropped. */
export class KeyReader {
  readonly #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  #sequence = "";
  #last = "";

  take(byte: number): Keystroke | undefined {
    const character = this.#decoder.decode(Uint8Array.of(byte), { stream: true });
    // A control key ends an escape sequence that was never finished.
    const sequence = (byte < 0x20 ? "" : this.#sequence) + character;
    this.#sequence = isUnfinished(sequence) ? sequence : "";
    if (this.#sequence || !sequence) return undefined;
    const followsReturn = this.#last === "\r";
    this.#last = sequence;
    if (sequence === "\n" && followsReturn) return undefined;
    const action = ACTIONS.get(sequence);
    if (action) return { action };
    return /\p{Cc}/u.test(sequence) ? undefined : { text: sequence };
  }
}
