// The engine and its image are packed with Zstandard, which makes them a quarter smaller than gzip does: the image
// repeats itself over megabytes, and gzip looks back 32 KB. Browsers cannot all unpack that, so the engine's asset
// begins with a decoder: its length as four bytes, and then its WebAssembly. See scripts/build/python-zstd.ts.

interface DecoderExports {
  readonly memory: WebAssembly.Memory;
  malloc(bytes: number): number;
  ZSTD_findDecompressedSize(at: number, bytes: number): bigint;
  ZSTD_decompress(to: number, room: number, at: number, bytes: number): number;
}

type Bytes = Uint8Array<ArrayBuffer>;

export function splitEngineAsset(asset: Bytes): [decoder: Bytes, frame: Bytes] {
  const end = 4 + new DataView(asset.buffer, asset.byteOffset).getUint32(0, true);
  return [asset.subarray(4, end), asset.subarray(end)];
}

/** Each call has an instance of its own, whose memory goes when the call ends. */
export function unpackFrame(decoder: WebAssembly.Module, frame: Uint8Array): Bytes {
  const env = { emscripten_notify_memory_growth(): void {} };
  const zstd = new WebAssembly.Instance(decoder, { env }).exports as unknown as DecoderExports;
  const at = zstd.malloc(frame.length);
  if (at === 0) throw new RangeError("Out of memory");
  new Uint8Array(zstd.memory.buffer).set(frame, at);
  const size = Number(zstd.ZSTD_findDecompressedSize(at, frame.length));
  const to = zstd.malloc(size);
  if (to === 0) throw new RangeError("Out of memory");
  if (zstd.ZSTD_decompress(to, size, at, frame.length) !== size) throw new Error("An asset of Python is damaged.");
  return new Uint8Array(zstd.memory.buffer, to, size).slice();
}
