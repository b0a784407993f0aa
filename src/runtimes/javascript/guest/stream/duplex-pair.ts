import type { Duplex, DuplexOptions } from "node:stream";
import Stream from "readable-stream/lib/stream.js";

/** Two streams, each of which reads what the other writes. */
export function duplexPair(options?: DuplexOptions): Duplex[] {
  const waitingWriters: ((() => void) | undefined)[] = [];
  const sides: Duplex[] = [0, 1].map((own: number): Duplex => {
    const peer = (): Duplex => sides[1 - own] as Duplex;
    return new Stream.Duplex({
      ...options,
      read(): void {
        const resume = waitingWriters[own];
        waitingWriters[own] = undefined;
        resume?.();
      },
      write(chunk: Uint8Array, _encoding: string, done: () => void): void {
        if (chunk.length === 0) {
          process.nextTick(done);
          return;
        }
        peer().push(chunk);
        waitingWriters[1 - own] = done;
      },
      final(done: () => void): void {
        peer().on("end", done).push(null);
      },
    });
  });
  return sides;
}
