import {
  type Z_FlushMode,
  Z_NEED_DICT,
  Z_OK,
  type Z_Strategy,
  ZStream,
  zlibDeflate,
  zlibDeflateInit2,
  zlibDeflateReset,
  zlibDeflateSetDictionary,
  zlibInflate,
  zlibInflateInit2,
  zlibInflateReset,
  zlibInflateSetDictionary,
} from "pako";
import { crc32 } from "../../../fs/archive/crc32.ts";
import type { Task } from "../../../worker/syscalls.ts";
import { Handles } from "./handles.ts";
import type { ServiceContext } from "./service.ts";

/** The most that one step reads or writes, which bounds its time. */
const STEP_BYTES = 65536;
const DEFLATED = 8;
const TUNED_FIELDS = ["level", "strategy", "good_match", "max_lazy_match", "nice_match", "max_chain_length"];
const DEFLATER_BYTES = 400_000;
const INFLATER_BYTES = 50_000;

export interface ZlibSettings {
  compresses: boolean;
  /** With zlib's additions: negative for raw data, 16 more for gzip, 32 more for either wrapper. */
  windowBits: number;
  level: number;
  memLevel: number;
  strategy: number;
}

export type Step = [status: number, read: number, written: number, message: string];

export interface ZlibService {
  open(settings: ZlibSettings, dictionary: Uint8Array | null): number;
  /** One call of zlib's `deflate` or `inflate`. `flush` applies only if the step reaches the end of the input. */
  step(id: number, input: Uint8Array, output: Uint8Array, flush: number): Task<Step>;
  tune(id: number, level: number, strategy: number): void;
  reset(id: number): void;
  close(id: number): void;
  crc32(data: Uint8Array, start: number): Task<number>;
}

interface Codec {
  readonly stream: ZStream;
  readonly settings: ZlibSettings;
  readonly dictionary: Uint8Array | undefined;
}

function checkBytes(value: unknown): Uint8Array<ArrayBuffer> {
  if (!(value instanceof Uint8Array)) throw new TypeError("Expected bytes");
  return value as Uint8Array<ArrayBuffer>;
}

/** Wrapped data asks for its dictionary when it needs it; the rest must be given it first. */
function prime({ stream, settings, dictionary }: Codec): void {
  if (dictionary && settings.compresses) zlibDeflateSetDictionary(stream, dictionary);
  else if (dictionary && settings.windowBits < 0) zlibInflateSetDictionary(stream, dictionary);
}

function makeCodec(settings: ZlibSettings, dictionary: Uint8Array | null): Codec {
  const { compresses, windowBits, level, memLevel, strategy } = settings;
  const stream = new ZStream();
  const status = compresses
    ? zlibDeflateInit2(stream, level | 0, DEFLATED, windowBits | 0, memLevel | 0, (strategy | 0) as Z_Strategy)
    : zlibInflateInit2(stream, windowBits | 0);
  if (status !== Z_OK) throw new RangeError("Initialization failed");
  const codec = { stream, settings, dictionary: dictionary?.slice() };
  prime(codec);
  return codec;
}

function run({ stream, settings, dictionary }: Codec, flush: Z_FlushMode): number {
  if (settings.compresses) return zlibDeflate(stream, flush);
  const status = zlibInflate(stream, flush);
  if (status !== Z_NEED_DICT) return status;
  if (dictionary && zlibInflateSetDictionary(stream, dictionary) === Z_OK) return zlibInflate(stream, flush);
  stream.msg = dictionary ? "Bad dictionary" : "Missing dictionary";
  return status;
}

export default function createZlibService(context: ServiceContext): ZlibService {
  const codecs = new Handles<Codec>(context);

  return {
    open(settings, dictionary): number {
      const bytes =
        (settings.compresses ? DEFLATER_BYTES : INFLATER_BYTES) + (dictionary ? checkBytes(dictionary).length : 0);
      context.charge(bytes >> 4);
      return codecs.add(bytes, (): Codec => makeCodec(settings, dictionary || null));
    },

    *step(id, input, output, flush): Task<Step> {
      const codec = codecs.get(id);
      const { stream } = codec;
      const available = Math.min(checkBytes(input).length, STEP_BYTES);
      const room = Math.min(checkBytes(output).length, STEP_BYTES);
      Object.assign(stream, { input, next_in: 0, avail_in: available, output, next_out: 0, avail_out: room });
      const status = run(codec, (available < input.length ? 0 : flush | 0) as Z_FlushMode);
      const work = stream.next_in + stream.next_out;
      context.charge(work + 100);
      if (work >= STEP_BYTES / 4) yield;
      return [status, stream.next_in, stream.next_out, stream.msg];
    },

    tune(id, level, strategy): void {
      const { stream, settings } = codecs.get(id);
      if (!settings.compresses) return;
      context.charge(DEFLATER_BYTES >> 4);
      // The library has no `deflateParams`, so a new stream shows what the level stands for.
      const model = makeCodec({ ...settings, level, strategy }, null).stream;
      const stateOf = (owner: ZStream): Record<string, unknown> => Reflect.get(owner, "state");
      for (const name of TUNED_FIELDS) stateOf(stream)[name] = stateOf(model)[name];
    },

    reset(id): void {
      const codec = codecs.get(id);
      context.charge(INFLATER_BYTES + (codec.dictionary?.length ?? 0));
      (codec.settings.compresses ? zlibDeflateReset : zlibInflateReset)(codec.stream);
      prime(codec);
    },

    close: (id): void => codecs.close(id),

    *crc32(data, start): Task<number> {
      let crc = start >>> 0;
      for (let at = 0; at < checkBytes(data).length; at += STEP_BYTES * 4) {
        if (at > 0) yield;
        const piece = data.subarray(at, at + STEP_BYTES * 4);
        context.charge(piece.length);
        crc = crc32(piece, crc);
      }
      return crc;
    },
  };
}
