import { cmp } from "../diff/cmp.ts";
import { diff } from "../diff/diff.ts";
import { patch } from "../diff/patch.ts";

export default { cmp, diff, patch };
