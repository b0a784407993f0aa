import type { Task } from "../../../worker/syscalls.ts";
import { Failure, quoteWord, UsageFailure } from "../../kit/messages.ts";
import { utility } from "../../kit/tool.ts";

const CLEAR = "\x1b[H\x1b[2J\x1b[3J";

/** For xterm with 256 colours, which is what a sandbox's terminal is taken to be. */
const SEQUENCES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    ...{ bold: "\x1b[1m", dim: "\x1b[2m", sitm: "\x1b[3m", ritm: "\x1b[23m", smul: "\x1b[4m", rmul: "\x1b[24m" },
    ...{ blink: "\x1b[5m", rev: "\x1b[7m", smso: "\x1b[7m", rmso: "\x1b[27m", sgr0: "\x1b(B\x1b[m", op: "\x1b[39;49m" },
    ...{ clear: CLEAR, el: "\x1b[K", ed: "\x1b[J", home: "\x1b[H", cuu1: "\x1b[A", cr: "\r", sc: "\x1b7", rc: "\x1b8" },
    ...{ civis: "\x1b[?25l", cnorm: "\x1b[?12l\x1b[?25h", smcup: "\x1b[?1049h", rmcup: "\x1b[?1049l", bel: "\x07" },
    colors: "256\n",
  }),
);

const MODES: ReadonlyMap<string, Partial<Record<"lines" | "echo" | "signals", boolean>>> = new Map(
  Object.entries({
    ...{ echo: { echo: true }, "-echo": { echo: false }, icanon: { lines: true }, "-icanon": { lines: false } },
    ...{ isig: { signals: true }, "-isig": { signals: false }, cbreak: { lines: false }, "-cbreak": { lines: true } },
    ...{ raw: { lines: false, signals: false }, "-raw": { lines: true, signals: true } },
    ...{ cooked: { lines: true, signals: true }, sane: { lines: true, echo: true, signals: true } },
  }),
);

export const clear = utility((tool) => tool.print(tool.options("x").has("x") ? CLEAR.replace("\x1b[3J", "") : CLEAR));

function colour(base: number, number: number): string {
  return `\x1b[${number < 8 ? base + number : number < 16 ? base + 52 + number : `${base + 8};5;${number}`}m`;
}

export const tput = utility(function* (tool): Task<void> {
  const { env } = tool.process;
  const [name = "", ...rest] = tool.options("T=").expectOperands(1, 3);
  const [first = 0, second = 0] = rest.map((text) => Number(text) || 0);
  const direction = ["cuu", "cud", "cuf", "cub"].indexOf(name);
  let text = SEQUENCES.get(name);
  if (name === "cols") text = `${Number(env.COLUMNS) || (tool.process.tty?.size.cols ?? 80)}\n`;
  else if (name === "lines") text = `${Number(env.LINES) || (tool.process.tty?.size.rows ?? 24)}\n`;
  else if (name === "setaf" || name === "setab") text = colour(name === "setaf" ? 30 : 40, first);
  else if (name === "cup") text = `\x1b[${first + 1};${second + 1}H`;
  else if (direction >= 0) text = `\x1b[${first}${"ABCD"[direction]}`;
  if (text === undefined) throw new Failure(`unknown terminfo capability '${name}'`, 4);
  yield* tool.print(text);
}, 2);

export const stty = utility(function* (tool): Task<void> {
  const tty = tool.process.files.find(0)?.tty;
  if (!tty) throw new Failure("'standard input': Inappropriate ioctl for device");
  // What -g prints is a list of settings, which a script gives back as one word.
  for (const word of tool.args.length > 0 ? tool.args.flatMap((each) => each.split(":")) : ["-a"]) {
    const { lines, echo, signals } = tty.mode;
    const settings = Object.entries({ icanon: lines, echo, isig: signals }).map(([name, isOn]) =>
      isOn ? name : `-${name}`,
    );
    const change = MODES.get(word);
    if (change) tty.mode = { ...tty.mode, ...change };
    else if (word === "size") yield* tool.print(`${tty.size.rows} ${tty.size.cols}\n`);
    else if (word === "-g") yield* tool.print(`${settings.join(":")}\n`);
    else if (word === "-a")
      yield* tool.print(`rows ${tty.size.rows}; columns ${tty.size.cols};\n${settings.join(" ")}\n`);
    else throw new UsageFailure(`invalid argument ${quoteWord(word)}`);
  }
});
