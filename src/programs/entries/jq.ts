import { jq } from "../jq/jq.ts";

export default { jq };
