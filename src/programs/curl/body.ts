import { joinBytes } from "../../fs/content.ts";
import type { Task } from "../../worker/syscalls.ts";
import { Failure, strerror, UsageFailure } from "../kit/messages.ts";
import type { Options } from "../kit/options.ts";
import type { Reader } from "../kit/reader.ts";
import { asBytes, decode, encode } from "../kit/text.ts";
import type { Tool } from "../kit/tool.ts";

const CANNOT_READ = 26;
const DATA_OPTIONS = ["d", "data-raw", "data-binary", "data-urlencode", "json"];
const TYPES: Readonly<Record<string, string>> = {
  gif: "image/gif",
  htm: "text/html",
  html: "text/html",
  jpeg: "image/jpeg",
  jpg: "image/jpeg",
  pdf: "application/pdf",
  png: "image/png",
  svg: "image/svg+xml",
  txt: "text/plain",
  xml: "application/xml",
};

export interface Body {
  readonly bytes: Uint8Array;
  readonly method: string;
  readonly type?: string;
}

export const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

export function* readFile(tool: Tool, name: string): Task<Uint8Array> {
  let reader: Reader | undefined;
  try {
    reader = tool.open(name);
    return yield* reader.allBytes();
  } catch (error) {
    throw new Failure(`(${CANNOT_READ}) cannot read ${name}: ${strerror(error)}`, CANNOT_READ);
  } finally {
    reader?.close();
  }
}

function formEncoded(text: string): string {
  return asBytes(text).replace(/[^\w.~-]/g, (byte) =>
    byte === " " ? "+" : `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
  );
}

function* dataOf(tool: Tool, option: string, value: string): Task<string> {
  if (option === "data-urlencode") {
    const at = value.includes("=") ? value.indexOf("=") : value.indexOf("@");
    const rest = value.slice(at + 1);
    const text = value[at] === "@" ? decode(yield* readFile(tool, rest)) : rest;
    tool.ensureRoom(9 * text.length);
    return (at > 0 ? `${value.slice(0, at)}=` : "") + formEncoded(text);
  }
  if (option === "data-raw" || !value.startsWith("@")) return value;
  const text = decode(yield* readFile(tool, value.slice(1)));
  return option === "d" ? text.replace(/[\r\n]/g, "") : text;
}

const quoted = (text: string): string => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;

function* formPart(tool: Tool, field: string): Task<Uint8Array[]> {
  const [, name, source, rest = ""] = /^([^=]*)=([@<]?)(.*)$/s.exec(field) ?? [];
  if (name === undefined) throw new UsageFailure("option -F: needs name=value");
  const [value = "", ...settings] = rest.split(";");
  const given = new Map(settings.map((setting) => setting.trim().split("=", 2) as [string, string]));
  const unknown = [...given.keys()].find((key) => key !== "type" && key !== "filename");
  if (unknown !== undefined) throw new UsageFailure(`option -F: ";${unknown}" is not supported`);
  const filename = given.get("filename") ?? (source === "@" ? baseName(value) : undefined);
  const extension = filename?.split(".").at(-1)?.toLowerCase();
  const guessed = extension && (Object.hasOwn(TYPES, extension) ? TYPES[extension] : "application/octet-stream");
  const type = given.get("type") ?? guessed;
  const head = `Content-Disposition: form-data; name=${quoted(name)}${filename ? `; filename=${quoted(filename)}` : ""}`;
  const content = source ? yield* readFile(tool, value) : encode(value);
  return [encode(`\r\n${head}\r\n${type ? `Content-Type: ${type}\r\n` : ""}\r\n`), content, encode("\r\n")];
}

function* formOf(tool: Tool, fields: readonly string[]): Task<Body> {
  const random = new Uint8Array(8);
  tool.process.fillRandom(random);
  const boundary = "-".repeat(24) + Array.from(random, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const pieces: Uint8Array[] = [];
  for (const field of fields) pieces.push(encode(`--${boundary}`), ...(yield* formPart(tool, field)));
  const bytes = joinBytes([...pieces, encode(`--${boundary}--\r\n`)]);
  return { bytes, method: "POST", type: `multipart/form-data; boundary=${boundary}` };
}

/** What the command line asks to send, if anything. */
export function* bodyOf(tool: Tool, options: Options): Task<Body | undefined> {
  const upload = options.get("T");
  if ([upload !== undefined, options.has("F"), options.has(...DATA_OPTIONS)].filter(Boolean).length > 1)
    throw new UsageFailure("only one of -T, -F and the data options may be given");
  if (upload !== undefined) return { bytes: yield* readFile(tool, upload), method: "PUT" };
  if (options.has("F")) return yield* formOf(tool, options.all("F"));
  let text: string | undefined;
  for (const [option, value] of options.list) {
    if (!DATA_OPTIONS.includes(option)) continue;
    text = (text ? text + (option === "json" ? "" : "&") : "") + (yield* dataOf(tool, option, value));
    if (tool.spend(text.length)) yield* tool.pause();
  }
  if (text === undefined) return undefined;
  const type = options.has("json") ? "application/json" : "application/x-www-form-urlencoded";
  return { bytes: encode(text), method: "POST", type };
}
