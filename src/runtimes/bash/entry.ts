import type { Program } from "../../worker/syscalls.ts";
import { bash, builtinProgram } from "./bash.ts";
import { interact } from "./interactive/interact.ts";

const shell: Program = (process) => bash(process, interact);
const builtins = ["[", "echo", "false", "kill", "printf", "pwd", "test", "true"];

export default {
  bash: shell,
  sh: shell,
  ...Object.fromEntries(builtins.map((name) => [name, builtinProgram])),
} satisfies Record<string, Program>;
