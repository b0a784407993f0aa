import { invalidArgType, invalidArgValue } from "../core/errors.ts";
import { validateString } from "../core/validate.ts";
import { colors } from "../inspect/options.ts";
import { validateBoolean } from "./validate.ts";

interface StyleOptions {
  validateStream?: boolean;
  stream?: NodeJS.WriteStream;
}

function showsColor(stream: NodeJS.WriteStream): boolean {
  if (typeof stream?.write !== "function" && typeof stream?.pipe !== "function") {
    throw invalidArgType("stream", "an instance of ReadableStream, WritableStream, or Stream", stream);
  }
  const forced = process.env.FORCE_COLOR;
  if (forced !== undefined) return ["", "1", "2", "3", "true"].includes(forced);
  return stream.isTTY && (stream.getColorDepth?.() ?? 8) > 2;
}

export function styleText(format: string | string[], text: unknown, options: StyleOptions = {}): string {
  const { validateStream = true, stream = process.stdout } = options;
  validateString(text, "text");
  validateBoolean(validateStream, "options.validateStream");
  let styled = text;
  for (const name of [format].flat().reverse()) {
    const codes = colors[name];
    if (!codes) throw invalidArgValue("format", name, `must be one of: '${Object.keys(colors).join("', '")}'`);
    styled = `\x1b[${codes[0]}m${styled}\x1b[${codes[1]}m`;
  }
  return validateStream && !showsColor(stream) ? text : styled;
}
