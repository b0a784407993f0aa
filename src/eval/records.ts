import { SandboxError } from "sandglass";
import { decodeText, gunzipped } from "./decode.ts";

/** One JSON object of a file. */
export interface Entry {
  readonly fields: Record<string, unknown>;
  /** As the file has it. */
  readonly text: string;
  /** Such as "cases.jsonl, line 3". */
  readonly place: string;
}

export function badFile(place: string, problem: string, hint: string): SandboxError {
  return new SandboxError("invalid_argument", `${place}: ${problem}`, { hint });
}

const PIECE_BYTES = 300 * 2 ** 20;
const FORMAT_HINT = "Give one JSON object a line, or a JSON array of objects.";

/** Just past the brace that closes the object at `start`. A string that is left open ends it with its line. */
function endOfObject(text: string, start: number): number {
  const marks = /[{}"\\\r\n]/g;
  let depth = 0;
  let isInString = false;
  marks.lastIndex = start;
  for (let mark = marks.exec(text)?.[0]; mark; mark = marks.exec(text)?.[0]) {
    if (mark === '"') isInString = !isInString;
    else if (mark === "\\") marks.lastIndex++;
    else if (mark === "\r" || mark === "\n") {
      if (isInString) return marks.lastIndex - 1;
    } else if (!isInString) {
      depth += mark === "{" ? 1 : -1;
      if (depth === 0) return marks.lastIndex;
    }
  }
  return text.length;
}

/** Python writes numbers that JSON does not have, and MBPP+ has some. */
function parseRecord(text: string): Entry["fields"] {
  if (!/Infinity|NaN/.test(text)) return JSON.parse(text);
  let isInString = false;
  return JSON.parse(
    text.replace(/\\.|"|Infinity|NaN/g, (token) => {
      if (token === '"') isInString = !isInString;
      return isInString || token.length < 3 ? token : token === "NaN" ? "null" : "1e999";
    }),
  );
}

/** JSON Lines, an array or objects one after another. JSON.parse alone would not say on which line each begins. */
export function* entriesOf(text: string, name: string | undefined, position = { line: 1 }): Generator<Entry> {
  let counted = 0;
  const placeOf = (at: number): string => {
    position.line += text.slice(counted, at).match(/\r\n?|\n/g)?.length ?? 0;
    counted = at;
    return name === undefined ? `Line ${position.line}` : `${name}, line ${position.line}`;
  };
  // Files that were joined have a byte order mark in the middle, and DOS ends one with Ctrl-Z.
  // biome-ignore lint/suspicious/noControlCharactersInRegex: see above
  const next = /[^\s,\x1a]/g;
  let isInArray = false;
  for (let found = next.exec(text); found; found = next.exec(text)) {
    const { index: start, 0: character } = found;
    if (character === (isInArray ? "]" : "[")) {
      isInArray = !isInArray;
      continue;
    }
    const place = placeOf(start);
    if (character !== "{") {
      const [seen] = text.slice(start, start + 40).split(/[\r\n]/);
      throw badFile(place, `expected a JSON object, found ${JSON.stringify(seen)}.`, FORMAT_HINT);
    }
    next.lastIndex = endOfObject(text, start);
    const record = text.slice(start, next.lastIndex);
    let fields: Entry["fields"];
    try {
      fields = parseRecord(record);
    } catch (error) {
      throw badFile(place, `this is not valid JSON (${(error as Error).message}).`, FORMAT_HINT);
    }
    yield { fields, text: record, place };
  }
  const end = placeOf(text.length);
  if (isInArray) throw badFile(end, "the array is not closed.", "The file may have been cut short.");
}

/** A string holds about 500 million characters, and LiveCodeBench's files are larger. So those are cut between lines. */
function piecesOf(bytes: Uint8Array): Uint8Array[] {
  const pieces: Uint8Array[] = [];
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf(0x0a, start + PIECE_BYTES) + 1 || bytes.length;
    pieces.push(bytes.subarray(start, end));
    start = end;
  }
  return pieces;
}

export async function textsOf(data: string | Uint8Array, name = "The file"): Promise<string[]> {
  if (typeof data === "string") return [data];
  const plain = await gunzipped(data).catch(() => {
    throw badFile(name, "its gzip data is damaged or cut short.", "Get the file again.");
  });
  const texts: string[] = [];
  for (const piece of piecesOf(plain)) {
    const text = decodeText(piece);
    if (typeof text !== "string") {
      const line = texts.reduce((sum, earlier) => sum + earlier.split("\n").length - 1, text.badLine);
      throw badFile(`${name}, line ${line}`, "this is neither UTF-8 nor UTF-16 text.", "Save the file as UTF-8.");
    }
    texts.push(text);
  }
  return texts;
}
