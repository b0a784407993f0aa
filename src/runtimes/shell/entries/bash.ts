import type { Program } from "../../../worker/process.ts";
import { bash, builtinProgram } from "../bash/bash.ts";

const builtins = ["[", "echo", "false", "kill", "printf", "pwd", "test", "true"];

export default {
  bash,
  sh: bash,
  ...Object.fromEntries(builtins.map((name) => [name, builtinProgram])),
} satisfies Record<string, Program>;
