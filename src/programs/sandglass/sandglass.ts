import { legacyHookDecode } from "@exodus/bytes/encoding-browser.js";
import { base64 } from "../../protocol/base64.ts";
import { decodeData } from "../../protocol/data.ts";
import { isBase64, MAX_DATA_LENGTH, MAX_NAME_LENGTH, MIME_TYPE } from "../../protocol/exchange.ts";
import { pictureTypeOf } from "../../protocol/pictures.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure, orFail, quoteWord, UsageFailure } from "../kit/messages.ts";
import { type Tool, utility } from "../kit/tool.ts";
import { fromJson, toJson } from "./json.ts";

const USAGE = `Usage: sandglass call NAME [JSON]...
       sandglass display [--type MIME] [--id ID] [FILE]...

call     calls a function of the host with one argument for each JSON, and prints its result as JSON.
         A JSON of - is read from the standard input.
display  shows each FILE, or the standard input: a picture, HTML, JSON or text.
         A later display with the same ID replaces an earlier one.
`;
const UNITS_PER_CHARACTER = 20;
const TYPES_BY_EXTENSION: readonly (readonly [RegExp, string])[] = [
  [/\.svg$/i, "image/svg+xml"],
  [/\.html?$/i, "text/html"],
  [/\.json$/i, "application/json"],
];

function* argumentOf(tool: Tool, word: string): Task<string> {
  const json = word === "-" ? (yield* tool.mustOpen(word).allText()).replace(/^\ufeff/, "") : word;
  if (json.length > MAX_DATA_LENGTH) throw new Failure("the arguments are larger than 8 MiB");
  tool.spend(json.length * UNITS_PER_CHARACTER);
  try {
    return fromJson(json);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new Failure(`${quoteWord(json.slice(0, 40))} is not JSON. Text needs double quotes, as in '"tea"'`);
  }
}

function* call(tool: Tool, [name, ...words]: readonly string[]): Task<void> {
  if (name === undefined) throw new UsageFailure("call needs the name of a function");
  const { process } = tool;
  const args: string[] = [];
  for (const word of words) args.push(yield* argumentOf(tool, word));
  const pending = orFail(name, () => process.page.call(process, name, `[${args}]`));
  process.cleanUps.push(pending.cancel);
  const { text, isError } = yield* pending.answer();
  if (isError) throw new Failure(text);
  tool.spend(text.length * UNITS_PER_CHARACTER);
  yield* tool.print(`${toJson(decodeData(text, base64))}\n`);
}

/** By its byte order mark if it has one, as a file that Windows saved may. */
function textOf(bytes: Uint8Array, name: string): string {
  const text = legacyHookDecode(bytes);
  if (text.includes("\0")) throw new Failure(`${quoteWord(name)} is neither text nor a PNG, JPEG, GIF or WebP picture`);
  return text;
}

function* display(tool: Tool, args: readonly string[]): Task<void> {
  const options = tool.options("type= id=", args);
  const [givenType, id] = [options.get("type"), options.get("id")];
  if (givenType !== undefined && !MIME_TYPE.test(givenType))
    throw new UsageFailure(`${quoteWord(givenType)} is no MIME type`);
  if (id !== undefined && id.length > MAX_NAME_LENGTH) throw new UsageFailure("the id is too long");
  yield* tool.eachInput(options.operands, function* (reader): Task<void> {
    const bytes = yield* reader.allBytes();
    const byExtension = TYPES_BY_EXTENSION.find(([pattern]) => pattern.test(reader.name))?.[1];
    const type = givenType ?? pictureTypeOf(bytes) ?? byExtension ?? "text/plain";
    tool.process.charge(bytes.length);
    tool.process.page.display({ [type]: isBase64(type) ? base64.encode(bytes) : textOf(bytes, reader.name) }, id);
    tool.release();
  });
}

/** A script's way to the page. */
export const sandglass = utility(function* (tool): Task<void> {
  const [command, ...args] = tool.args;
  if (command === "call") yield* call(tool, args);
  else if (command === "display") yield* display(tool, args);
  else if (command === "--help") yield* tool.print(USAGE);
  else throw new UsageFailure(command === undefined ? "missing command" : `unknown command ${quoteWord(command)}`);
});
