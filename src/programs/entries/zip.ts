import { unzip } from "../archive/unzip.ts";
import { zip } from "../archive/zip.ts";

export default { unzip, zip };
