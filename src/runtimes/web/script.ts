import type { Content } from "../../fs/content.ts";
import type { Loader, Process, RuntimeScript, Task } from "../../worker/syscalls.ts";
import { esbuild, loadEsbuild } from "./esbuild.ts";
import { devserver } from "./server/devserver.ts";

function run(process: Process, id: string, command: string | Content): Task<number> {
  return command === "esbuild" ? esbuild(process, id) : devserver(process, id);
}

function* warm(loader: Loader, id: string): Task<void> {
  yield* loadEsbuild(loader, id);
}

export default { run, warm } satisfies RuntimeScript;
