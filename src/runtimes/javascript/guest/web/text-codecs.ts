import { textService, wholeCharacters } from "../buffer/encodings.ts";
import { invalidArgType, nodeError } from "../core/errors.ts";
import { validateString } from "../core/validate.ts";
import { CUSTOM_INSPECT } from "../inspect/options.ts";
import { bytesOf, types } from "../util/types.ts";
import { defineInterface } from "./interface.ts";

export class TextEncoder {
  get encoding(): string {
    return "utf-8";
  }

  encode(input: unknown = ""): Uint8Array {
    return textService.encode(`${input}`, "utf8");
  }

  encodeInto(text: unknown, target: unknown): { read: number; written: number } {
    validateString(text, "src");
    if (!types.isUint8Array(target)) throw invalidArgType("dest", "an instance of Uint8Array", target);
    const bytes = textService.encode(text.slice(0, target.length + 1), "utf8");
    const fitting = bytes.subarray(0, wholeCharacters(bytes, target.length, "utf8"));
    target.set(fitting);
    return { read: textService.decode(fitting, "utf8").length, written: fitting.length };
  }

  [CUSTOM_INSPECT](): object {
    return { encoding: this.encoding };
  }
}

export class TextDecoder {
  readonly #encoding: string;
  readonly #fatal: boolean;
  readonly #ignoreBOM: boolean;
  /** The host's decoder, while a text is arriving in parts. */
  #streamId: number | undefined;

  constructor(label: unknown = "utf-8", options?: TextDecoderOptions) {
    const encoding = label === "utf-8" ? label : textService.encodingOf(`${label}`);
    if (!encoding)
      throw nodeError(RangeError, "ERR_ENCODING_NOT_SUPPORTED", `The "${label}" encoding is not supported`);
    this.#encoding = encoding;
    this.#fatal = Boolean(options?.fatal);
    this.#ignoreBOM = Boolean(options?.ignoreBOM);
  }

  get encoding(): string {
    return this.#encoding;
  }

  get fatal(): boolean {
    return this.#fatal;
  }

  get ignoreBOM(): boolean {
    return this.#ignoreBOM;
  }

  decode(input: unknown = new Uint8Array(0), options?: TextDecodeOptions): string {
    if (!ArrayBuffer.isView(input) && !types.isAnyArrayBuffer(input)) {
      throw invalidArgType("input", "an instance of ArrayBuffer or ArrayBufferView", input);
    }
    if (options?.stream) this.#streamId ??= textService.openDecoder(this.#encoding, this.#fatal, this.#ignoreBOM);
    const text =
      this.#streamId === undefined
        ? textService.decodeWhole(bytesOf(input), this.#encoding, this.#fatal, this.#ignoreBOM)
        : textService.decodePart(this.#streamId, bytesOf(input), !options?.stream);
    if (!options?.stream) this.#streamId = undefined;
    if (text !== undefined) return text;
    const message = `The encoded data was not valid for encoding ${this.#encoding}`;
    throw nodeError(TypeError, "ERR_ENCODING_INVALID_ENCODED_DATA", message);
  }
}

defineInterface(TextEncoder);
defineInterface(TextDecoder, ["encoding", "fatal", "ignoreBOM"]);
