import { gitProgram } from "../git/git.ts";

export default { git: gitProgram };
