import { npm } from "../npm/npm.ts";

export default { npm, npx: npm };
