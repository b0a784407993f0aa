import { clockCalls } from "./calls/clocks.ts";
import { descriptorCalls } from "./calls/descriptors.ts";
import { folderCalls } from "./calls/folders.ts";
import { pathCalls } from "./calls/paths.ts";
import { pollCalls } from "./calls/poll.ts";
import { processCalls } from "./calls/process.ts";
import { socketCalls } from "./calls/sockets.ts";
import { statCalls } from "./calls/stat.ts";
import { transferCalls } from "./calls/transfer.ts";
import type { SystemCall } from "./system-call.ts";

export const WASI_MODULE = "wasi_snapshot_preview1";

/** All of WASI preview 1, by name. */
export const SYSTEM_CALLS: ReadonlyMap<string, SystemCall> = new Map(
  [
    clockCalls,
    descriptorCalls,
    folderCalls,
    pathCalls,
    pollCalls,
    processCalls,
    socketCalls,
    statCalls,
    transferCalls,
  ].flatMap((family) => Object.entries(family)),
);
