import { chmod, chown } from "../files/chmod.ts";
import { cp, install } from "../files/copy.ts";
import { mkdir, mktemp, touch, truncate } from "../files/create.ts";
import { dd } from "../files/dd.ts";
import { file } from "../files/file.ts";
import { ls } from "../files/ls.ts";
import { ln, mv } from "../files/move.ts";
import { basename, dirname, readlink, realpath } from "../files/paths.ts";
import { rm, rmdir, unlink } from "../files/remove.ts";
import { stat } from "../files/stat.ts";
import { tree } from "../files/tree.ts";
import { df, du } from "../files/usage.ts";
import { find } from "../find/find.ts";
import { date } from "../system/date.ts";
import { expr } from "../system/expr.ts";
import { arch, hostname, id, nproc, printenv, tty, uname, which, whoami } from "../system/facts.ts";
import { pgrep, ps } from "../system/ps.ts";
import { xargs } from "../system/xargs.ts";

export default {
  ...{ arch, basename, chgrp: chown, chmod, chown, cp, date, dd, df, dirname, du, expr, file, find, hostname, id },
  ...{ install, ln, ls, mkdir, mktemp, mv, nproc, pgrep, pkill: pgrep, printenv, ps, readlink, realpath, rm, rmdir },
  ...{ stat, touch, tree, truncate, tty, uname, unlink, which, whoami, xargs },
};
