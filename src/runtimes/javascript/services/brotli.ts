import type { Task } from "../../../worker/syscalls.ts";
import { checkBytes } from "./crypto/work.ts";
import { Handles } from "./handles.ts";
import type { ProcessContext } from "./service.ts";

/** The library's `code` for a step, and ours for data that it refuses. */
export type BrotliStatus = "failed" | "ended" | "needsInput" | "needsRoom";
const STATUSES: readonly BrotliStatus[] = ["failed", "ended", "needsInput", "needsRoom"];

/** What one step reads, which bounds its time. The best qualities work on a block of 256 KiB when it is full. */
const STEP_BYTES = 16_384;
/** For each byte of input, by quality. */
const COSTS = [20, 20, 40, 40, 60, 100, 120, 160, 200, 300, 3000, 8000];
const DECODER_COST = 10;

export interface BrotliService {
  /** Null opens a decoder. */
  open(quality: number | null): Task<number>;
  /** Null for the input ends an encoder's data. */
  step(id: number, input: Uint8Array | null, output: Uint8Array): Task<[BrotliStatus, read: number, written: number]>;
  close(id: number): void;
}

// The package's own glue has one instance for all its callers. Each process needs its own, to pay for its own memory.
type Exports = import("../../../../node_modules/brotli-wasm/pkg.web/brotli_wasm.js").InitOutput;

function* instantiate({ process }: ProcessContext): Task<Exports> {
  const module = yield* process.load(process.loader.compileEngine("brotli-engine"));
  // These make the error of a failed step, which the step's result tells as well. After a panic the module traps.
  const imports = Object.fromEntries(WebAssembly.Module.imports(module).map(({ name }) => [name, (): number => 0]));
  const instance = yield* process.loader.withRoom(() => new WebAssembly.Instance(module, { wbg: imports }));
  return instance.exports as unknown as Exports;
}

export default function createBrotliService(context: ProcessContext): BrotliService {
  const streams = new Handles<{ pointer: number; quality: number | null }>(context);
  let wasm: Exports;
  let heldBytes = 0;

  /** The module's memory never shrinks, so it is held until the process ends. */
  function holdGrowth(): void {
    const { byteLength } = wasm.memory.buffer;
    if (byteLength > heldBytes) context.hold(byteLength - heldBytes);
    heldBytes = byteLength;
  }

  /** Calls a function that gives three words through memory. */
  function results(call: (address: number) => void): number[] {
    const address = wasm.__wbindgen_add_to_stack_pointer(-16);
    call(address);
    wasm.__wbindgen_add_to_stack_pointer(16);
    return [...new Uint32Array(wasm.memory.buffer, address, 3)];
  }

  return {
    *open(given): Task<number> {
      wasm ??= yield* instantiate(context);
      const quality = given === null ? null : Math.min(given >>> 0, COSTS.length - 1);
      context.charge(10_000);
      const pointer = quality === null ? wasm.decompressstream_new() : wasm.compressstream_new(1, quality);
      holdGrowth();
      return streams.add(0, () => ({ pointer, quality }));
    },

    *step(id, input, output): ReturnType<BrotliService["step"]> {
      const { pointer, quality } = streams.get(id);
      const piece = checkBytes(input ?? new Uint8Array()).subarray(0, STEP_BYTES);
      const room = Math.min(checkBytes(output).length, 4 * STEP_BYTES);
      holdGrowth();
      // The callee frees it.
      const address = input === null && quality !== null ? 0 : wasm.__wbindgen_malloc(piece.length);
      new Uint8Array(wasm.memory.buffer).set(piece, address);
      const call = quality === null ? wasm.decompressstream_decompress : wasm.compressstream_compress;
      const [result = 0, , hasFailed] = results((at) => call(at, pointer, address, piece.length, room));
      if (hasFailed) return ["failed", 0, 0];
      const status = STATUSES[wasm.__wbg_get_brotlistreamresult_code(result)] as BrotliStatus;
      const read = wasm.__wbg_get_brotlistreamresult_input_offset(result);
      const [start = 0, written = 0] = results((at) => wasm.__wbg_get_brotlistreamresult_buf(at, result));
      output.set(new Uint8Array(wasm.memory.buffer, start, written));
      wasm.__wbindgen_free(start, written);
      wasm.__wbg_brotlistreamresult_free(result);
      holdGrowth();
      context.charge(100 + (quality === null ? (read + written) * DECODER_COST : read * (COSTS[quality] as number)));
      if (read + written >= STEP_BYTES) yield;
      return [status, read, written];
    },

    close(id): void {
      const { pointer, quality } = streams.get(id);
      streams.close(id);
      (quality === null ? wasm.__wbg_decompressstream_free : wasm.__wbg_compressstream_free)(pointer);
    },
  };
}
