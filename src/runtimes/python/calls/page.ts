import { ErrnoError } from "../../../fs/errno.ts";
import type { HostCall, Task } from "../../../worker/syscalls.ts";
import { Library, readArchive } from "../library/library.ts";
import type { CallContext, Calls } from "./context.ts";

const BYTES_PER_UNIT = 2;

/** Above that of any package. */
const LATE_LIBRARY_NUMBER = 2 ** 20;

/** The files that _sandglass/late_files.py asks for, once this worker has them. */
let lateLibrary: Library | undefined;

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Where some UTF-8 is in the guest's memory. Long texts come so, since the gate's JSON would copy them thrice. */
type Span = [address: number, length: number];

/** What guest/_sandglass/page/link.py asks. A request that waits is made again after a signal, so it must be safe to repeat. */
export function pageRequests({ process, memory, library }: CallContext): Calls {
  const { page } = process;
  let isMounted = false;
  let lastSerial = 0;
  let pending: { serial: number; call: HostCall } | undefined;
  /** A text that waits for the guest to make room for it. */
  let held: Uint8Array = new Uint8Array(0);
  process.cleanUps.push(() => pending?.call.cancel());

  function textAt([address, length]: Span): string {
    process.charge(length / BYTES_PER_UNIT);
    return decoder.decode(memory.slice(address, length));
  }

  /** Gives the text's length. If that is more than the room, "page.take" has the text. */
  function hand(text: string, [address, room]: Span): number {
    const bytes = encoder.encode(text);
    if (bytes.length <= room) memory.slice(address, bytes.length).set(bytes);
    else held = bytes;
    return bytes.length;
  }

  return {
    *"page.mount"(): Task<void> {
      lateLibrary ??= new Library(
        readArchive(yield* process.load(process.loader.assets.load("python-page"))),
        LATE_LIBRARY_NUMBER,
      );
      if (!isMounted) library.mount(lateLibrary);
      isMounted = true;
    },
    "page.take"(address: number): void {
      memory.slice(address, held.length).set(held);
      held = new Uint8Array(0);
    },
    "page.functions": (room: Span): number => hand(JSON.stringify(page.functionNames), room),
    "page.audience": (): boolean[] => [page.audience.isWatching, page.audience.sendsEvents],
    "page.display"(parts: [type: string, content: Span][], id: string | null): void {
      // Many parts could name the same large span.
      if (parts.reduce((sum, [, [, length]]) => sum + Math.abs(length), 0) > process.memory.used)
        throw new ErrnoError("E2BIG");
      page.display(Object.fromEntries(parts.map(([type, content]) => [type, textAt(content)])), id ?? undefined);
    },
    /** `serial` tells a new call from one that is asked for again. An error's length is given as its complement. */
    *"page.call"(serial: number, name: string, args: Span, room: Span): Task<number> {
      if (pending?.serial !== serial) {
        // A signal's handler has broken that one off, or is making a call of its own in the middle of it.
        pending?.call.cancel();
        if (serial <= lastSerial) throw new ErrnoError("EINVAL", "a signal's handler made a call of its own");
        lastSerial = serial;
        try {
          pending = { serial, call: page.call(process, String(name), textAt(args)) };
        } catch (error) {
          throw error instanceof RangeError ? new ErrnoError("ENOMEM") : error;
        }
      }
      const { text, isError } = yield* pending.call.answer();
      pending = undefined;
      return isError ? ~hand(text, room) : hand(text, room);
    },
    "page.returned": (value: Span): void => page.returned(textAt(value)),
    "page.step": (step: Span | null, tracingMs: number): boolean => page.step(step && textAt(step), Number(tracingMs)),
    "page.rest": (ms: number, drawingMs: number): Task<boolean> => page.rest(Number(ms), Number(drawingMs)),
    *"page.event"(timeoutMs: number | null): Task<unknown> {
      const event = yield* page.nextEvent(timeoutMs === null ? undefined : Number(timeoutMs) || 0);
      return event === null ? { type: "close" } : event;
    },
    "page.isInputLive": (): boolean => process.files.find(0)?.isLive === true,
    "page.hideInput"(isSecret: boolean): void {
      page.isInputSecret = isSecret === true;
    },
  };
}
