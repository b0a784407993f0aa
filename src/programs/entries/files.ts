import { chmod, chown } from "../coreutils/files/chmod.ts";
import { cp, install } from "../coreutils/files/copy.ts";
import { mkdir, mkfifo, mktemp, touch, truncate } from "../coreutils/files/create.ts";
import { dd } from "../coreutils/files/dd.ts";
import { file } from "../coreutils/files/file.ts";
import { ls } from "../coreutils/files/ls.ts";
import { ln, mv } from "../coreutils/files/move.ts";
import { basename, dirname, readlink, realpath } from "../coreutils/files/paths.ts";
import { rm, rmdir, unlink } from "../coreutils/files/remove.ts";
import { stat } from "../coreutils/files/stat.ts";
import { tree } from "../coreutils/files/tree.ts";
import { df, du } from "../coreutils/files/usage.ts";
import { find } from "../coreutils/find/find.ts";
import { date } from "../coreutils/system/date.ts";
import { expr } from "../coreutils/system/expr.ts";
import { arch, hostname, id, nproc, printenv, tty, uname, which, whoami } from "../coreutils/system/facts.ts";
import { pgrep, ps } from "../coreutils/system/ps.ts";
import { xargs } from "../coreutils/system/xargs.ts";

export default {
  ...{ arch, basename, chgrp: chown, chmod, chown, cp, date, dd, df, dirname, du, expr, file, find, hostname, id },
  ...{
    install,
    ln,
    ls,
    mkdir,
    mkfifo,
    mktemp,
    mv,
    nproc,
    pgrep,
    pkill: pgrep,
    printenv,
    ps,
    readlink,
    realpath,
    rm,
    rmdir,
  },
  ...{ stat, touch, tree, truncate, tty, uname, unlink, which, whoami, xargs },
};
