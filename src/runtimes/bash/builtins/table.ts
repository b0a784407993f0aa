import type { Builtin } from "../executor/shell.ts";
import { alias, command, hash, history, type, unalias } from "./commands.ts";
import { compgen } from "./compgen.ts";
import { declare, unset } from "./declare.ts";
import { calculate, caller, evaluateText, exec, exit, leaveFunction, leaveLoop, runBuiltin, source } from "./flow.ts";
import { cd, dirs, popd, pushd, pwd, umask } from "./folders.ts";
import { disown, fg, jobs, wait } from "./jobs.ts";
import { ulimit } from "./limits.ts";
import { echo, printf } from "./print.ts";
import { mapfile, read } from "./read.ts";
import { getopts, set, shift, shopt } from "./set.ts";
import { kill, trap } from "./signals.ts";
import { test } from "./test.ts";

export const BUILTINS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries<Builtin>({
    ...{ alias, caller, cd, command, compgen, declare, dirs, disown, echo, exec, exit, fg, getopts, hash, jobs, kill },
    ...{ mapfile, popd, printf, pushd, pwd, read, set, shift, shopt, source, test, trap, type, ulimit, umask },
    ...{ unalias, unset, wait, export: declare, local: declare, readonly: declare, typeset: declare },
    ".": source,
    ":": () => 0,
    "[": test,
    break: leaveLoop,
    builtin: runBuiltin,
    continue: leaveLoop,
    eval: evaluateText,
    false: () => 1,
    history,
    let: calculate,
    readarray: mapfile,
    return: leaveFunction,
    true: () => 0,
  }),
);
