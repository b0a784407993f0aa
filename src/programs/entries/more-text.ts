import { base32, base64 } from "../text/base-encodings.ts";
import { checksums } from "../text/checksums.ts";
import { column } from "../text/column.ts";
import { factor } from "../text/factor.ts";
import { fmt } from "../text/fmt.ts";
import { hexdump, strings, xxd } from "../text/hex-dumps.ts";
import { join } from "../text/join.ts";
import { comm, paste } from "../text/merge-lines.ts";
import { nl } from "../text/nl.ts";
import { numfmt } from "../text/numfmt.ts";
import { od } from "../text/od.ts";
import { rev, shuf, tac, tsort } from "../text/reorder.ts";
import { expand, fold, unexpand } from "../text/spacing.ts";
import { split } from "../text/split.ts";

export default {
  ...checksums,
  ...{ base32, base64, column, comm, expand, factor, fmt, fold, hexdump, join, nl, numfmt, od, paste, rev, shuf },
  ...{ split, strings, tac, tsort, unexpand, xxd },
};
