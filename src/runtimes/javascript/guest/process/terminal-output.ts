import type { Writable } from "node:stream";
import { system } from "../core/system.ts";
import { clearLine, clearScreenDown, cursorTo, moveCursor } from "../readline/cursor.ts";

type Environment = Record<string, string | undefined>;

function getColorDepth(env: Environment = process.env): number {
  if (env.FORCE_COLOR !== undefined) return { "": 4, 1: 4, true: 4, 2: 8, 3: 24 }[env.FORCE_COLOR] ?? 1;
  if (env.NO_COLOR !== undefined || env.NODE_DISABLE_COLORS !== undefined || env.TERM === "dumb") return 1;
  return /^(truecolor|24bit)$/.test(env.COLORTERM ?? "") ? 24 : 8;
}

/** Gives an output stream what a `tty.WriteStream` has. */
export function makeTerminal(stream: Writable, fd: number): void {
  const size = (): [number, number] => system.terminalSize(fd) ?? [0, 0];
  const methods = Object.entries({ clearLine, clearScreenDown, cursorTo, moveCursor });
  Object.assign(
    stream,
    Object.fromEntries(methods.map(([name, call]) => [name, (call as typeof clearScreenDown).bind(undefined, stream)])),
    {
      isTTY: true,
      getColorDepth,
      getWindowSize: size,
      hasColors: (count: number | Environment = 16, env?: Environment): boolean =>
        typeof count === "number" ? count <= 2 ** getColorDepth(env) : 16 <= 2 ** getColorDepth(count),
    },
  );
  Object.defineProperties(stream, {
    columns: { get: (): number => size()[0], enumerable: true, configurable: true },
    rows: { get: (): number => size()[1], enumerable: true, configurable: true },
  });
  process.on("SIGWINCH", () => stream.emit("resize"));
}
