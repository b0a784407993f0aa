import { attempt } from "../../fs/errno.ts";
import { USER_ID } from "../../fs/inode.ts";
import { HOST_NAME } from "../../programs/kit/identity.ts";
import type { Process } from "../../worker/syscalls.ts";
import { BUILTINS } from "./builtins/table.ts";
import { defineFunction } from "./executor/call.ts";
import { COMPUTED } from "./executor/computed.ts";
import { execute } from "./executor/execute.ts";
import { parseWith } from "./executor/parsing.ts";
import { type Interpreter, Shell } from "./executor/shell.ts";
import { runText } from "./executor/source.ts";
import { expandAtOnce } from "./expansion/expand.ts";
import { DEFAULT_IFS } from "./expansion/pieces.ts";
import { ParseError } from "./syntax/scanner.ts";

export const VERSION = "5.2.15(1)-release";
export const MACHINE = "wasm32-unknown-linux-gnu";

const INTERPRETER: Interpreter = { builtins: BUILTINS, execute, runText, expandAtOnce };

/** Nothing but the one definition is taken from the environment, and nothing in it is run. */
function importFunction(shell: Shell, name: string, text: string): void {
  try {
    const command = parseWith(shell, `${name} ${text}`, (parser) => parser.readLine());
    if (command.type === "function" && command.name === name) defineFunction(shell, command, "x");
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
  }
}

/** Gives a new shell its variables, from its environment and of its own. */
export function initialize(shell: Shell): void {
  const { variables, process } = shell;
  const { env, files } = process;
  const define = (name: string, value: string | undefined, flags = variables.stored(name)?.flags ?? ""): void =>
    variables.update(name, (variable) => Object.assign(variable, { value, flags }));
  for (const [name, value] of Object.entries(env)) {
    const exported = /^BASH_FUNC_([\w.:+-]+)%%$/.exec(name)?.[1];
    if (exported) importFunction(shell, exported, value);
    else define(name, value, "x");
  }
  const { PWD = "" } = env;
  if (PWD.startsWith("/") && !/\/\.{0,2}(\/|$)/.test(PWD) && attempt(() => files.realpath(PWD)) === files.cwd)
    shell.cwd = PWD;
  const defaults = {
    PATH: "/usr/local/bin:/usr/bin:/bin",
    SHELL: "/bin/bash",
    TERM: "dumb",
    HOSTNAME: HOST_NAME,
    HOSTTYPE: "wasm32",
    MACHTYPE: MACHINE,
    OSTYPE: "linux-gnu",
    PS4: "+ ",
  };
  for (const [name, value] of Object.entries(defaults)) if (env[name] === undefined) define(name, value);
  const own = { BASH: "/usr/bin/bash", BASH_VERSION: VERSION, IFS: DEFAULT_IFS, OPTIND: "1", OPTERR: "1" };
  for (const [name, value] of Object.entries(own)) define(name, value);
  for (const name of ["UID", "EUID"]) define(name, String(USER_ID), "ir");
  define("PPID", String(process.parent?.pid ?? 1), "ir");
  define("PWD", shell.cwd, "x");
  define("OLDPWD", env.OLDPWD, "x");
  define("SHLVL", String((Number(env.SHLVL) || 0) + 1), "x");
  define("BASH_VERSINFO", undefined, "");
  variables.setArray("BASH_VERSINFO", ["5", "2", "15", "1", "release", MACHINE]);
  variables.update("BASH_VERSINFO", (variable) => Object.assign(variable, { flags: "ar" }));
  for (const name of Object.keys(COMPUTED)) variables.defineComputed(name, "");
  for (const name of ["SHELLOPTS", "BASHOPTS"]) variables.defineComputed(name, env[name] === undefined ? "r" : "rx");
}

export const createShell = (process: Process): Shell => new Shell(process, INTERPRETER);
