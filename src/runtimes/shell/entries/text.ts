import { sed } from "../sed/sed.ts";
import { cat } from "../text/cat.ts";
import { egrep, fgrep, grep } from "../text/grep.ts";
import { head, tail } from "../text/head-tail.ts";
import { seq, yes } from "../text/seq.ts";
import { tee } from "../text/tee.ts";
import { tr } from "../text/tr.ts";
import { wc } from "../text/wc.ts";

export default { cat, egrep, fgrep, grep, head, sed, seq, tail, tee, tr, wc, yes };
