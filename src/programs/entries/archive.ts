import { gzip } from "../archive/gzip.ts";
import { tar } from "../archive/tar.ts";

export default { gunzip: gzip, gzip, tar, zcat: gzip };
