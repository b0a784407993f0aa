import type { Task } from "../../../worker/syscalls.ts";
import type { ServiceContext } from "./service.ts";

const SLICE_BYTES = 65536;

/** Apart from the crypto service, so that making an id loads no hashes or ciphers. */
export interface RandomService {
  fill(bytes: Uint8Array): Task<void>;
}

export default function createRandomService(context: ServiceContext): RandomService {
  return {
    *fill(bytes): Task<void> {
      if (!(bytes instanceof Uint8Array)) throw new TypeError("Expected bytes");
      for (let start = 0; start < bytes.length; start += SLICE_BYTES) {
        if (start > 0) yield;
        const slice = bytes.subarray(start, start + SLICE_BYTES);
        context.charge(slice.length);
        context.fillRandom(slice);
      }
    },
  };
}
