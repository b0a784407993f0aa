import { attempt } from "../../../fs/errno.ts";
import { USER_ID } from "../../../fs/inode.ts";
import type { Process, Task } from "../../../worker/syscalls.ts";
import { USER_NAME } from "../../kit/identity.ts";
import { Failure, UsageFailure } from "../../kit/messages.ts";
import { signalNumber } from "../../kit/signals.ts";
import { utility } from "../../kit/tool.ts";
import { Regex } from "../../regex/regex.ts";
import { lastName } from "../files/walk.ts";

/** A negative width aligns to the left. */
type Column = readonly [title: string, width: number, value: (process: Process) => string | number];

const nameOf = ({ argv }: Process): string => lastName(argv[0] ?? "");
const lineOf = ({ argv }: Process): string => argv.join(" ").replaceAll("\n", " ");
const parentOf = ({ parent }: Process): number => parent?.pid ?? 1;
const stateOf = ({ isWaiting }: Process): string => (isWaiting ? "S" : "R");

/** Only what the kernel knows: it keeps no times for a process. */
const COLUMNS: ReadonlyMap<string, Column> = new Map(
  Object.entries<Column>({
    pid: ["PID", 7, ({ pid }) => pid],
    ppid: ["PPID", 7, parentOf],
    pgid: ["PGID", 7, ({ group }) => group],
    uid: ["UID", 5, () => USER_ID],
    user: ["USER", -8, () => USER_NAME],
    tty: ["TTY", -8, ({ tty }) => (tty ? "tty" : "?")],
    stat: ["STAT", -4, stateOf],
    state: ["S", -1, stateOf],
    rss: ["RSS", 5, ({ memory }) => Math.ceil(memory.used / 1024)],
    comm: ["COMMAND", -15, nameOf],
    args: ["COMMAND", -27, lineOf],
    command: ["COMMAND", -27, lineOf],
    cmd: ["CMD", -27, lineOf],
  }),
);

export const ps = utility(function* (tool): Task<number> {
  const args = tool.args.map((word, index) => (index === 0 && /^[auxwf]+$/.test(word) ? `-${word}` : word));
  const options = tool.options("a A e f u w x o|format= p|pid= ppid= C= no-headers|no-heading", args);
  const usual = options.has("u")
    ? "user,pid,rss,tty,stat,args"
    : options.has("f")
      ? "user,pid,ppid,tty,cmd"
      : "pid,tty,comm=CMD";
  const columns = (options.all("o").join() || usual).split(/[, ]/).map((field): Column => {
    const [name = "", title] = field.split("=");
    const column = COLUMNS.get(name);
    if (!column) throw new Failure(`unknown user-defined format specifier "${name}"`);
    return [title ?? column[0], column[1], column[2]];
  });
  const [pids, parents, names] = [
    [...options.all("p"), ...options.operands],
    options.all("ppid"),
    options.all("C"),
  ].map((list) => list.flatMap((text) => text.split(/[, ]/))) as [string[], string[], string[]];
  const isChosen = (process: Process): boolean =>
    pids.includes(`${process.pid}`) || parents.includes(`${parentOf(process)}`) || names.includes(nameOf(process));
  const shown = tool.process.processes.filter(
    (process) => pids.length + parents.length + names.length === 0 || isChosen(process),
  );
  const rows = shown.map((process) => columns.map(([, , value]) => `${value(process)}`));
  if (!options.has("no-headers") && columns.some(([title]) => title)) rows.unshift(columns.map(([title]) => title));
  for (const row of rows) {
    const cells = columns.map(([, width], index) =>
      width < 0 ? row[index]?.padEnd(-width) : row[index]?.padStart(width),
    );
    yield* tool.print(`${cells.join(" ").trimEnd()}\n`);
  }
  return +(shown.length === 0);
});

/** Also `pkill`. */
export const pgrep = utility(function* (tool): Task<number> {
  const kills = tool.name === "pkill";
  const dashed = kills && tool.args[0]?.startsWith("-") ? signalNumber(tool.args[0].slice(1)) : undefined;
  const spec = `f|full x|exact i|ignore-case P|parent= c|count ${kills ? "signal=" : "l|list-name a|list-full"}`;
  const options = tool.options(spec, tool.args.slice(dashed === undefined ? 0 : 1));
  const [source = ""] = options.expectOperands(options.has("P") ? 0 : 1, 1);
  const signal = dashed ?? signalNumber(options.get("signal") ?? "TERM");
  if (signal === undefined) throw new UsageFailure(`Unknown signal "${options.get("signal")}"`);
  const regex = new Regex(
    source,
    { syntax: "extended", ignoreCase: options.has("i"), whole: options.has("x") ? "text" : undefined },
    tool,
  );
  let count = 0;
  for (const process of [...tool.process.processes]) {
    if (
      process === tool.process ||
      options
        .get("P")
        ?.split(",")
        .includes(`${parentOf(process)}`) === false
    )
      continue;
    if (!(yield* regex.test(options.has("f") ? lineOf(process) : nameOf(process)))) continue;
    count++;
    if (kills) attempt(() => tool.process.kill(process.pid, signal));
    else if (!options.has("c"))
      yield* tool.print(
        `${process.pid}${options.has("a") ? ` ${lineOf(process)}` : options.has("l") ? ` ${nameOf(process)}` : ""}\n`,
      );
  }
  if (options.has("c")) yield* tool.print(`${count}\n`);
  return +(count === 0);
}, 2);
