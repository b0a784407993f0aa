import type { Key } from "node:readline";
import { StringDecoder } from "node:string_decoder";

const ESC = "\x1b";
const KEYSTROKES = new RegExp(`${ESC}(?:\\[[\\d;]*[A-Za-z~]|O[A-Za-z]|.)?|.`, "gsu");
const PLAIN_KEYS = new Map(
  Object.entries({
    "\r": "return",
    "\n": "enter",
    "\t": "tab",
    "\b": "backspace",
    "\x7f": "backspace",
    " ": "space",
    [ESC]: "escape",
  }),
);
const SPECIAL_KEYS = new Map(
  (
    "A:up B:down C:right D:left E:clear F:end H:home P:f1 Q:f2 R:f3 S:f4 Z:tab 1:home 2:insert 3:delete 4:end 5:pageup " +
    "6:pagedown 7:home 8:end 11:f1 12:f2 13:f3 14:f4 15:f5 17:f6 18:f7 19:f8 20:f9 21:f10 23:f11 24:f12"
  )
    .split(" ")
    .map((entry: string): [string, string] => entry.split(":") as [string, string]),
);

function specialKey(sequence: string): Key & { code: string } {
  const final = sequence.slice(-1);
  const [number, modifier = "1"] = sequence.slice(2, -1).split(";");
  const held = Number(modifier) - 1;
  return {
    sequence,
    name: SPECIAL_KEYS.get(final === "~" ? `${number}` : final) ?? "undefined",
    ctrl: (held & 4) > 0,
    meta: (held & 10) > 0,
    shift: (held & 1) > 0 || final === "Z",
    code: sequence.charAt(1) + (final === "~" ? number : "") + final,
  };
}

function plainKey(sequence: string): Key {
  const character = sequence.slice(-1);
  const ctrl = character <= "\x1a" && !PLAIN_KEYS.has(character);
  const letter = ctrl ? String.fromCharCode(character.charCodeAt(0) + 96) : /[a-z\d]/i.exec(character)?.[0];
  const name = PLAIN_KEYS.get(character) ?? letter?.toLowerCase();
  return { sequence, name, ctrl, meta: sequence.startsWith(ESC), shift: /[A-Z]/.test(character) };
}

const decoding = new WeakSet<object>();

export function emitKeypressEvents(stream: NodeJS.ReadableStream): void {
  if (decoding.has(stream)) return;
  decoding.add(stream);
  const decoder = new StringDecoder("utf8");
  let isReading = false;
  const onData = (data: Buffer): void => {
    if (stream.listenerCount("keypress") === 0) {
      isReading = false;
      stream.removeListener("data", onData);
      return;
    }
    for (const sequence of decoder.write(data).match(KEYSTROKES) ?? []) {
      const isEscaped = sequence.startsWith(ESC);
      const key = isEscaped && /^.[[O]./.test(sequence) ? specialKey(sequence) : plainKey(sequence);
      stream.emit("keypress", isEscaped ? undefined : sequence, key);
    }
  };
  const startFor = (event: string): void => {
    if (event !== "keypress" || isReading) return;
    isReading = true;
    stream.on("data", onData);
  };
  stream.on("newListener", startFor);
  if (stream.listenerCount("keypress") > 0) startFor("keypress");
}
