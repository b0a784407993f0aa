import { curl } from "../curl/curl.ts";

export default { curl };
