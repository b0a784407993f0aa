import { ErrnoError } from "../../../fs/errno.ts";
import type { CallContext, Calls } from "./context.ts";

const Request = {
  getMode: 0x5401,
  setMode: 0x5402,
  setModeDrained: 0x5403,
  setModeFlushed: 0x5404,
  drain: 0x5409,
  flush: 0x540b,
  getSize: 0x5413,
} as const;
const Local = { signals: 1, lines: 2, echo: 8 } as const;
const TERMIOS_BYTES = 60;
const LOCAL_FLAGS_AT = 12;
/** ICRNL; OPOST and ONLCR; 38400 baud with 8 bits. */
const FIXED_FLAGS = [0o400, 0o5, 0o277];

export function terminalCalls({ process, memory }: CallContext): Calls {
  return {
    /** With no request, this only asks whether the file is a terminal. */
    ioctl(fd: number, request: number, rest: number): void {
      const { tty } = process.files.get(fd);
      if (!tty) throw new ErrnoError("ENOTTY");
      if (request === 0 || request === Request.drain || request === Request.flush) return;
      const address = memory.word(rest);
      if (request === Request.getSize) {
        memory.setWord(address, tty.size.rows | (tty.size.cols << 16));
        memory.setWord(address + 4, 0);
      } else if (request === Request.getMode) {
        const { signals, lines, echo } = tty.mode;
        const local = (signals ? Local.signals : 0) | (lines ? Local.lines : 0) | (echo ? Local.echo : 0);
        memory.slice(address, TERMIOS_BYTES).fill(0);
        for (const [index, flags] of [...FIXED_FLAGS, local].entries()) memory.setWord(address + index * 4, flags);
      } else if (request >= Request.setMode && request <= Request.setModeFlushed) {
        const isSet = (flag: number): boolean => (memory.word(address + LOCAL_FLAGS_AT) & flag) !== 0;
        tty.mode = { signals: isSet(Local.signals), lines: isSet(Local.lines), echo: isSet(Local.echo) };
      } else throw new ErrnoError("EINVAL");
    },
  };
}
