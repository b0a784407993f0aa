import { awk } from "../awk/awk.ts";

export default { awk, gawk: awk };
