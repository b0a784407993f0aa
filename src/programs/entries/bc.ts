import { bc } from "../bc/bc.ts";

export default { bc };
