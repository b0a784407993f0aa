import { pip } from "../pip/pip.ts";

export default { pip, pip3: pip };
