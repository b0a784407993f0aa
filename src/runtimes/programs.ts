import { readContent } from "../fs/content.ts";
import { ErrnoError } from "../fs/errno.ts";
import { hasWasmMagic } from "../limits/wasm/module.ts";
import type { Process, Program, Programs, System } from "../worker/process.ts";
import type { RuntimeLanguage } from "../worker/protocol.ts";
import { env } from "./env.ts";
import { node, warmNode } from "./javascript/node.ts";
import { python, warmPython } from "./python/program.ts";
import { runWasi } from "./wasi/wasi.ts";

const BUILT_IN: ReadonlyMap<string, Program> = new Map([
  ["env", (process: Process): Promise<number> => env(process, find)],
  ["node", node],
  ["python", python],
  ["python3", python],
]);

const BUILT_IN_FOLDER = /^\/(usr\/(local\/)?)?bin\//;
/** For a process that has no PATH. */
const DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";

const CANNOT_RUN = 126;
const NOT_FOUND = 127;

function failing(exitCode: number, reason: string): Program {
  return async (process): Promise<number> => {
    process.print("stderr", `${process.argv[0]}: ${reason}\n`);
    return exitCode;
  };
}

function programAt({ files }: Process, path: string): Program {
  try {
    const content = files.contentOf(path);
    const head = new Uint8Array(4);
    readContent(content, 0, head);
    if (hasWasmMagic(head)) return (process): Promise<number> => runWasi(process, content);
    return failing(CANNOT_RUN, "cannot run: the file is not a WebAssembly program");
  } catch (error) {
    if (!(error instanceof ErrnoError)) throw error;
    if (error.code === "ENOENT") return failing(NOT_FOUND, error.message);
    const isNoFile = error.code === "EISDIR" || error.code === "EINVAL";
    return failing(CANNOT_RUN, `cannot run: ${isNoFile ? "it is not a regular file" : error.message}`);
  }
}

/** Built-in programs come first, so that a file that one run leaves behind cannot stand in for `node` in the next. */
function find(process: Process): Program {
  const { argv, files } = process;
  const [command = ""] = argv;
  const builtIn = BUILT_IN.get(command.replace(BUILT_IN_FOLDER, ""));
  if (builtIn) return builtIn;
  if (command.includes("/")) return programAt(process, command);
  const paths = (process.env.PATH ?? DEFAULT_PATH).split(":").map((folder) => `${folder || "."}/${command}`);
  const path = paths.find((candidate) => files.kindOf(candidate) === "file");
  return path === undefined ? failing(NOT_FOUND, "command not found") : programAt(process, path);
}

async function warm(system: System, languages: readonly RuntimeLanguage[]): Promise<void> {
  await Promise.all([
    languages.some((language) => language !== "python") && warmNode(system, languages),
    languages.includes("python") && warmPython(system),
  ]);
}

/** The one place that knows every runtime. */
export const programs: Programs = { find, warm };
