import { rg } from "../rg/rg.ts";

export default { rg };
