import type { Process, Program, Programs } from "../worker/process.ts";
import { node, warmNode } from "./javascript/node.ts";

const BUILT_IN: ReadonlyMap<string, Program> = new Map([["node", node]]);

async function notFound(process: Process): Promise<number> {
  process.print("stderr", `${process.argv[0]}: command not found\n`);
  return 127;
}

/** The one place that knows every runtime. */
export const programs: Programs = {
  find: ({ argv: [command = ""] }: Process): Program =>
    BUILT_IN.get(command.replace(/^\/(usr\/(local\/)?)?bin\//, "")) ?? notFound,
  warm: warmNode,
};
