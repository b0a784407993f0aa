import { missingArgs } from "../util/validate.ts";
import { textService } from "./encodings.ts";

const invalidCharacter = (message = "Invalid character"): Error => new DOMException(message, "InvalidCharacterError");

export function btoa(...args: unknown[]): string {
  if (args.length === 0) throw missingArgs("input");
  const text = `${args[0]}`;
  if (/[\u0100-\uffff]/.test(text)) throw invalidCharacter();
  return textService.decode(textService.encode(text, "latin1"), "base64");
}

export function atob(...args: unknown[]): string {
  if (args.length === 0) throw missingArgs("input");
  let text = `${args[0]}`.replace(/[\t\n\f\r ]+/g, "");
  if (text.length % 4 === 0) text = text.slice(0, text.endsWith("==") ? -2 : text.endsWith("=") ? -1 : undefined);
  if (/[^A-Za-z0-9+/]/.test(text)) throw invalidCharacter();
  if (text.length % 4 === 1) throw invalidCharacter("The string to be decoded is not correctly encoded.");
  return textService.decode(textService.encode(text, "base64"), "latin1");
}
