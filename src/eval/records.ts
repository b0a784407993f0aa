import { SandboxError } from "sandglass";
import { decodeText, gunzipped } from "./decode.ts";

/** One JSON object of a file. */
export interface Entry {
  readonly fields: Record<string, unknown>;
  /** Such as "cases.jsonl, line 3". */
  readonly place: string;
}

export function badFile(place: string, problem: string, hint: string): SandboxError {
  return new SandboxError("invalid_argument", `${place}: ${problem}`, { hint });
}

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

/** JSON Lines, an array or objects one after another. JSON.parse alone would not say on which line each begins. */
export function* entriesOf(text: string, name: string | undefined): Generator<Entry> {
  let line = 1;
  let counted = 0;
  const placeOf = (at: number): string => {
    line += text.slice(counted, at).match(/\r\n?|\n/g)?.length ?? 0;
    counted = at;
    return name === undefined ? `Line ${line}` : `${name}, line ${line}`;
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
    let fields: Entry["fields"];
    try {
      fields = JSON.parse(text.slice(start, next.lastIndex));
    } catch (error) {
      throw badFile(place, `this is not valid JSON (${(error as Error).message}).`, FORMAT_HINT);
    }
    yield { fields, place };
  }
  if (isInArray) throw badFile(placeOf(text.length), "the array is not closed.", "The file may have been cut short.");
}

export async function textOf(data: string | Uint8Array, name = "The file"): Promise<string> {
  if (typeof data === "string") return data;
  const plain = await gunzipped(data).catch(() => {
    throw badFile(name, "its gzip data is damaged or cut short.", "Get the file again.");
  });
  const text = decodeText(plain);
  if (typeof text === "string") return text;
  throw badFile(
    `${name}, line ${text.badLine}`,
    "this is not valid text in the file's encoding.",
    "Save the file as UTF-8.",
  );
}
