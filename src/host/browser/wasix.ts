import type { WasixHost } from "../../runtimes/wasix/protocol.ts";
import { spawn } from "./plain-worker.ts";
import script from "./wasix-entry.ts?standalone";

export const wasixHost: WasixHost = { script, spawn, canShareMemory: () => globalThis.crossOriginIsolated === true };
