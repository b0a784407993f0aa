import { make } from "../make/make.ts";

export default { make };
