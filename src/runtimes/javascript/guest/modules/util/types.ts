import { types } from "../../util/types.ts";

export default types;
