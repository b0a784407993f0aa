export { URLSearchParams } from "./search-params.ts";
export { URL } from "./whatwg.ts";
