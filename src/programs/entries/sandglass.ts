import { sandglass } from "../sandglass/sandglass.ts";

export default { sandglass };
