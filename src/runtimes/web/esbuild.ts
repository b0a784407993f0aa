import { SandboxError } from "../../errors.ts";
import { ModuleError } from "../../limits/wasm/reader.ts";
import { type Loader, Loading, type Process, type Task } from "../../worker/syscalls.ts";
import { compileBytes, type Executable } from "../wasi/compile.ts";
import { reportEnding } from "../wasi/ending.ts";
import { ALL_RIGHTS } from "../wasi/rights.ts";
import { viewOf } from "../wasi/view.ts";
import { Execution } from "../wasi/wasi.ts";

const ROOT_FD = 3;

function* load(loader: Loader, id: string): Task<Executable> {
  const asset = `${id}#esbuild` as const;
  try {
    return yield* compileBytes(loader, yield* loader.assets.load(asset));
  } catch (error) {
    if (!(error instanceof ModuleError)) throw error;
    throw new SandboxError("unavailable", `Could not compile @esbuild/wasi-preview1: ${error.message}`, {
      hint: "Install it again, and allow 'wasm-unsafe-eval' in the page's Content-Security-Policy.",
    });
  } finally {
    loader.assets.forget(asset);
  }
}

let loading: Loading<Executable> | undefined;

export function loadEsbuild(loader: Loader, id: string): Task<Executable> {
  loading ??= new Loading(() => load(loader, id));
  return loading.result();
}

/** The `esbuild` program. Go takes its working directory from PWD, so it gets the true root, and paths mean what they say. */
export function* esbuild(process: Process, id: string): Task<number> {
  const executable = yield* process.load(loadEsbuild(process.loader, id));
  const view = viewOf(process, { env: { ...process.env, PWD: process.files.cwd } });
  try {
    yield* new Execution(view, executable).run((files, descriptors) => {
      files.renumber(files.openFolder("/"), ROOT_FD);
      descriptors.adopt(ROOT_FD, ALL_RIGHTS, ALL_RIGHTS).preopen = "/";
      return ROOT_FD + 1;
    });
    return 0;
  } catch (error) {
    return yield* reportEnding(process, error);
  }
}
