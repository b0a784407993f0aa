import { USER_ID } from "../../../fs/inode.ts";
import type { Process, Task } from "../../../worker/syscalls.ts";
import { HOST_NAME, USER_NAME } from "../../kit/identity.ts";
import { Failure, quoteWord } from "../../kit/messages.ts";
import type { Options } from "../../kit/options.ts";
import { utility } from "../../kit/tool.ts";

/** These describe the sandbox, never the machine that it runs on. */
const SYSTEM: Readonly<Record<string, string>> = {
  s: "Linux",
  n: HOST_NAME,
  r: "6.0.0",
  v: "Sandglass",
  m: "x86_64",
  p: "unknown",
  i: "unknown",
  o: "GNU/Linux",
};

/** A utility that prints one line. */
function answering(
  spec: string,
  answer: (options: Options, process: Process) => string,
  maxOperands = 0,
): (process: Process) => Task<number> {
  return utility((tool) => {
    const options = tool.options(spec);
    options.expectOperands(0, maxOperands);
    return tool.print(`${answer(options, tool.process)}\n`);
  });
}

export const whoami = answering("", () => USER_NAME);
export const hostname = answering("s|short f|fqdn|long", () => HOST_NAME);
export const nproc = answering("all ignore=", () => "1");
export const arch = answering("", () => SYSTEM.m as string);

export const uname = answering(
  "a|all s|kernel-name n|nodename r|kernel-release v|kernel-version m|machine p|processor i|hardware-platform o|operating-system",
  (options) => {
    const shown = Object.entries(SYSTEM).filter(([key, value]) =>
      options.has("a") ? value !== "unknown" : options.has(key),
    );
    return shown.map(([, value]) => value).join(" ") || (SYSTEM.s as string);
  },
);

export const id = answering(
  "u|user g|group G|groups n|name r|real",
  (options) => {
    const [name = USER_NAME] = options.operands;
    if (name !== USER_NAME && name !== `${USER_ID}`) throw new Failure(`${quoteWord(name)}: no such user`);
    if (options.has("u", "g", "G")) return options.has("n") ? USER_NAME : `${USER_ID}`;
    if (options.has("n", "r")) throw new Failure("cannot print only names or real IDs in default format");
    return ["uid", "gid", "groups"].map((key) => `${key}=${USER_ID}(${USER_NAME})`).join(" ");
  },
  1,
);

export const tty = utility(function* (tool): Task<number> {
  const isTerminal = tool.process.files.find(0)?.tty !== undefined;
  if (!tool.options("s|silent|quiet").has("s")) yield* tool.print(isTerminal ? "/dev/tty\n" : "not a tty\n");
  return +!isTerminal;
});

export const printenv = utility(function* (tool): Task<void> {
  const options = tool.options("0|null");
  const variables = new Map(Object.entries(tool.process.env));
  const lines =
    options.operands.length > 0
      ? options.operands.map((name) => variables.get(name))
      : Array.from(variables, (entry) => entry.join("="));
  for (const line of lines) {
    if (line === undefined) tool.status = 1;
    else yield* tool.print(line + (options.has("0") ? "\0" : "\n"));
  }
}, 2);

export const which = utility(function* (tool): Task<void> {
  const { files, env } = tool.process;
  const options = tool.options("a s");
  if (options.operands.length === 0) tool.status = 1;
  for (const name of options.operands) {
    const slash = name.lastIndexOf("/") + 1;
    const paths = tool.process.programs.locate(files, name.slice(slash), slash > 0 ? name.slice(0, slash) : env.PATH);
    if (paths.length === 0) tool.status = 1;
    for (const path of options.has("s") ? [] : options.has("a") ? paths : paths.slice(0, 1))
      yield* tool.print(`${slash > 0 ? name : path}\n`);
  }
}, 2);
