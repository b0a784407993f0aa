import * as errors from "../errors.ts";
import * as errno from "../fs/errno.ts";
import * as budget from "../limits/budget.ts";
import * as wasmReader from "../limits/wasm/reader.ts";
import * as wasiCompile from "../runtimes/wasi/compile.ts";
import * as wasiEnding from "../runtimes/wasi/ending.ts";
import * as wasi from "../runtimes/wasi/wasi.ts";
import * as inodeFile from "../worker/files/inode-file.ts";
import * as locks from "../worker/files/locks.ts";
import * as pipe from "../worker/files/pipe.ts";
import * as processFiles from "../worker/files/process-files.ts";
import * as instances from "../worker/loading/instances.ts";
import * as loading from "../worker/loading/loading.ts";
import * as sockets from "../worker/net/socket-calls.ts";
import * as ending from "../worker/process/ending.ts";
import * as processes from "../worker/process/process.ts";
import * as signals from "../worker/process/signals.ts";
import * as scheduler from "../worker/scheduling/scheduler.ts";

/** Copies would have their own state and fail `instanceof`, so scripts/build/bundle.ts has script assets use these. */
export function lendModules(): void {
  const modules = [
    errors,
    errno,
    budget,
    ending,
    inodeFile,
    locks,
    pipe,
    instances,
    loading,
    sockets,
    processes,
    scheduler,
    signals,
    processFiles,
    wasmReader,
    wasi,
    wasiCompile,
    wasiEnding,
  ];
  Object.assign(globalThis, { sandglassKernel: Object.assign({}, ...modules) });
}
