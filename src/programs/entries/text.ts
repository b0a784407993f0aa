import { sed } from "../sed/sed.ts";
import { cat } from "../text/cat.ts";
import { cut } from "../text/cut.ts";
import { egrep, fgrep, grep } from "../text/grep.ts";
import { head, tail } from "../text/head-tail.ts";
import { seq, yes } from "../text/seq.ts";
import { sort } from "../text/sort.ts";
import { tee } from "../text/tee.ts";
import { tr } from "../text/tr.ts";
import { uniq } from "../text/uniq.ts";
import { wc } from "../text/wc.ts";

export default { cat, cut, egrep, fgrep, grep, head, sed, seq, sort, tail, tee, tr, uniq, wc, yes };
